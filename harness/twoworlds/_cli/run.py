import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from twoworlds import InputError, Machine, load_board
from twoworlds._cli.common import (
    BoardName,
    Set,
    settings_of,
    system_of,
)
from twoworlds._document import stock
from twoworlds._output import write_whole
from twoworlds._terminal import Terminal, say


class Timing(StrEnum):
    on = "on"
    off = "off"


def _looks_like_an_image(name: str) -> bool:
    return Path(name).suffix.lower() in (".elf", ".hex", ".axf", ".bin") or "@0" in name


def run(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="SYSTEM | IMAGE...",
            help="With --board: ELF, Intel HEX, BOOT.BIN or FILE@ADDRESS.",
        ),
    ],
    board: BoardName = None,
    time: Annotated[
        str | None, typer.Option(metavar="100ms", help="Stop after this much simulated time.")
    ] = None,
    assignments: Set = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**31 - 1, help="A system's guests get it as SEED.")
    ] = None,
    timing: Annotated[
        Timing, typer.Option(help="off: one cycle for each instruction.")
    ] = Timing.on,
    statistics: Annotated[
        Path | None, typer.Option("--json", metavar="FILE", help="Write statistics.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Say which unit refused each denied access.")
    ] = False,
) -> None:
    """Run a system, or images on a board. The console is standard input and output."""
    timed = timing == Timing.on
    if board and not inputs[0].endswith(".toml") and inputs[0] not in stock("system"):
        machine = Machine(load_board(board, settings_of(assignments)), inputs, timing=timed)
    elif len(inputs) > 1 or _looks_like_an_image(inputs[0]):
        raise InputError(f"{inputs[-1]}: images need a board, such as --board zynq7000")
    else:
        system = system_of(inputs[0], board, assignments)
        if seed is not None:
            system = system.with_settings(
                {f"partitions.{name}.defines.SEED": seed for name in system._file.partitions}
            )
        machine = Machine.from_system(system, timing=timed)

    try:
        stop: str = Terminal(machine, explain).run(time)
    except KeyboardInterrupt:
        stop = "interrupted"
    if stop == "idle":
        say(f"at {machine.time * 1e3:g} ms all cores sleep, and nothing can wake them")
    for uart in ("uart0", "uart1"):
        if uart != machine.board._file.console and machine.uart_output(uart):
            say(f"{uart} printed something too; see it with --set console={uart}")
    if statistics:
        tables = {
            name: table.to_dict("records") for name, table in vars(machine.statistics()).items()
        }
        summary = {
            "format": 1,
            "stop": stop,
            "exit_status": machine.exit_status,
            "seconds": machine.time,
        }
        events = [vars(event) for event in machine.events]
        write_whole(
            statistics, json.dumps(summary | tables | {"events": events}, indent=2).encode()
        )
    raise typer.Exit(
        130
        if stop == "interrupted"
        else int(stop in ("lockup", "lockdown") or bool(machine.exit_status))
    )
