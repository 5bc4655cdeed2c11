import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TaskID
from rich.table import Table

import twoworlds
from twoworlds import InputError, Machine, MeasurementError, System, load_board, load_system
from twoworlds._document import Settings, parse_setting, stock
from twoworlds._output import write_whole
from twoworlds._terminal import Terminal, say
from twoworlds._units import format_size

app = typer.Typer(
    help=twoworlds.__doc__,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

SystemName = Annotated[
    str, typer.Argument(metavar="SYSTEM", help="A system file, or a stock system such as tzm-amp.")
]
BoardName = Annotated[
    str | None, typer.Option("--board", metavar="BOARD", help="musca-a, zynq7000, or a board file.")
]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PATH=VALUE", help="Change a key of the board or system."),
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")]
Quick = Annotated[bool, typer.Option("--quick", help="Use shorter windows.")]


class Timing(StrEnum):
    on = "on"
    off = "off"


def _settings(assignments: list[str] | None) -> Settings:
    return dict(parse_setting(text) for text in assignments or [])


def _system(name: str, board: str | None, assignments: list[str] | None) -> System:
    return load_system(name, _settings(assignments), load_board(board) if board else None)


def _looks_like_an_image(name: str) -> bool:
    return Path(name).suffix.lower() in (".elf", ".hex", ".axf", ".bin") or "@0" in name


def _print_table(headings: list[str], rows: list[list[str]]) -> None:
    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, width=200).print(table)


@app.command()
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
        machine = Machine(load_board(board, _settings(assignments)), inputs, timing=timed)
    elif len(inputs) > 1 or _looks_like_an_image(inputs[0]):
        raise InputError(f"{inputs[-1]}: images need a board, such as --board zynq7000")
    else:
        system = _system(inputs[0], board, assignments)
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


@app.command()
def check(system: SystemName, board: BoardName = None, assignments: Set = None) -> None:
    """Validate a system, see that its code fits, and show its memory map."""
    checked = _system(system, board, assignments)
    twoworlds.build(checked)
    _print_table(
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


@app.command()
def build(system: SystemName, out: Out, board: BoardName = None, assignments: Set = None) -> None:
    """Write a system's image, ELF files and linker scripts."""
    firmware = twoworlds.build(_system(system, board, assignments))
    firmware.save(out)
    say(f"wrote {out / firmware.flash.name}, with the ELF files and linker scripts beside it")


@app.command()
def reproduce(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="Experiments, or the start of their names."),
    ] = None,
    out: Out = Path("results"),
    quick: Quick = False,
    board: BoardName = None,
    assignments: Set = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="For the timers' phases.")] = 1,
) -> None:
    """Rerun the papers' experiments, and set the results beside the published ones."""
    from twoworlds._experiment import select

    kinds = sorted({experiment.board for experiment in select(names or [])})
    if assignments and not board and len(kinds) > 1:
        raise InputError(f"--set: say which board it is for, with --board {' or '.join(kinds)}")
    hardware = (
        load_board(board or kinds[0], _settings(assignments)) if board or assignments else None
    )
    out.mkdir(parents=True, exist_ok=True)  # fail now, rather than after the runs
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    # Without a refreshing thread, since the workers are forked.
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False) as progress:
        tasks: dict[str, TaskID] = {}

        def show(name: str, done: int, total: int) -> None:
            if name not in tasks:
                tasks[name] = progress.add_task(name)
            progress.update(tasks[name], completed=done, total=total, refresh=True)

        results = twoworlds.reproduce(
            *names or [], quick=quick, board=hardware, seed=seed, on_progress=show
        )
    results.save(out)
    scored = results.rows.query("verdict != 'not scored'").fillna({"role": ""})
    _print_table(
        ["Row", "Simulated", "Published", "Unit", "Kind", "Role", "Verdict"],
        [
            [
                r["id"],
                f"{round(r['simulated'], 2):.10g}",
                f"{r['published']:.10g}",
                r["unit"],
                r["kind"],
                r["role"],
                r["verdict"],
            ]
            for r in scored.to_dict("records")
        ],
    )
    say(f"wrote {out / 'report.html'}")


@app.command()
def calibrate(
    board: Annotated[
        str, typer.Argument(metavar="BOARD", help="musca-a, zynq7000, or a board file.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the refitted board file.")
    ] = None,
    quick: Quick = False,
    assignments: Set = None,
) -> None:
    """Refit a board's free parameters on the published `fit` rows."""
    start = load_board(board, _settings(assignments))
    if start._file.fitted:
        say("trying " + ", ".join(start._file.fitted))
    result = twoworlds.calibrate(
        start,
        quick=quick,
        on_trial=lambda values, cost: say(f"{list(values.values())}: cost {cost:.3f}"),
    )
    before = start.parameters()
    _print_table(
        ["Parameter", "Was", "Fitted"],
        [[name, str(before[name]), str(value)] for name, value in result.parameters.items()],
    )
    print()
    _print_table(
        ["Row", "Simulated", "Published", "Verdict"],
        [
            [r["id"], f"{r['simulated']:.6g}", f"{r['published']:.6g}", r["verdict"]]
            for r in result.rows.to_dict("records")
        ],
    )
    if out:
        result.save(out)


def main() -> None:
    try:
        app(prog_name="twoworlds")
    except MeasurementError as error:
        say(str(error))
        sys.exit(1)
    except InputError as error:
        say(str(error))
        sys.exit(2)
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(2)
