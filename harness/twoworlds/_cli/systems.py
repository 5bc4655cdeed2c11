from pathlib import Path
from typing import Annotated

import typer

import twoworlds
from twoworlds._cli.common import (
    BoardName,
    Out,
    Set,
    SystemName,
    print_table,
    settings_of,
    system_of,
)
from twoworlds._terminal import say
from twoworlds._units import format_size


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    board: Annotated[
        str, typer.Option("--board", metavar="BOARD", help="musca-a, zynq7000 or juno.")
    ] = "musca-a",
) -> None:
    """Write a small control loop and its system file, to start from."""
    say(f"now try: twoworlds run {twoworlds.new(folder, board)}")


def check(system: SystemName, board: BoardName = None, assignments: Set = None) -> None:
    """Validate a system, see that its code fits, and show its memory map."""
    checked = system_of(system, board, assignments)
    twoworlds.build(checked)
    print_table(
        ["Memory", "Addresses", "Size", "World", "Holds"],
        [
            [
                memory,
                f"{address:#010x}-{address + size - 1:#010x}",
                format_size(size),
                world,
                f"{owner} {part}",
            ]
            for owner, part, world, memory, address, size in checked.memory_map().to_numpy()
        ],
    )


def build(system: SystemName, out: Out, board: BoardName = None, assignments: Set = None) -> None:
    """Write a system's image, ELF files and linker scripts."""
    firmware = twoworlds.build(system_of(system, board, assignments))
    firmware.save(out)
    say(f"wrote {out / firmware.flash.name}, with the ELF files and linker scripts beside it")
    if firmware.board:
        say(f"it boots on {out / 'fused-board.toml'}. {firmware.warning}")


def header(
    board: Annotated[str, typer.Argument(metavar="BOARD", help="A stock board, or a board file.")],
    out: Annotated[Path, typer.Option(metavar="NAME.h", help="The file to write.")],
    assignments: Set = None,
) -> None:
    """Write a board's parameters as a C++ header, for the CMake package."""
    twoworlds.load_board(board, settings_of(assignments)).save_header(out)
