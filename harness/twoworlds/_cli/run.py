import json
import math
import signal
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from twoworlds import GdbServer, InputError, Machine, System, build, load_board
from twoworlds._cli.common import BoardName, Set, settings_of, system_of
from twoworlds._cli.figures import print_marks, print_profile
from twoworlds._document import stock
from twoworlds._machine import picoseconds
from twoworlds._marks import Window
from twoworlds._measure import Evaluation, measure, probes_of
from twoworlds._output import write_whole
from twoworlds._system_file import is_image
from twoworlds._terminal import Terminal, say
from twoworlds._units import PICOSECONDS, format_time


class Timing(StrEnum):
    on = "on"
    off = "off"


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
        bool, typer.Option("--explain", help="Say who was refused, by which unit, and why.")
    ] = False,
    profile: Annotated[
        bool, typer.Option("--profile", help="Show where the cycles went, by function and cause.")
    ] = False,
    trace: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a trace that Perfetto opens.")
    ] = None,
    trace_functions: Annotated[
        bool, typer.Option("--trace-functions", help="Add each function to the trace.")
    ] = False,
    marks: Annotated[
        bool, typer.Option("--measure", help="Measure a system's marks, even with no budget.")
    ] = False,
    gdb: Annotated[
        int | None,
        typer.Option(metavar="PORT", help="Wait for GDB on this loopback port. 0 picks one."),
    ] = None,
) -> None:
    """Run a system, or images on a board. The console is standard input and output.

    A system with budgets takes no input: it runs to the end of its window, and is judged.
    """
    if trace_functions and not trace:
        raise InputError("--trace-functions needs --trace FILE")
    timed = timing == Timing.on
    system = None
    if board and not inputs[0].lower().endswith(".toml") and inputs[0] not in stock("system"):
        machine = Machine(load_board(board, settings_of(assignments)), inputs, timing=timed)
    elif len(inputs) > 1 or is_image(inputs[0]):
        raise InputError(f"{inputs[-1]}: images need a board, such as --board zynq7000")
    else:
        system = system_of(inputs[0], board, assignments)
        if seed is not None:
            system = system.with_settings(
                {f"partitions.{name}.defines.SEED": seed for name in system._file.partitions}
            )
        firmware = build(system)
        machine = Machine._from_firmware(firmware, system.board, timing=timed)
    asked = [mark for _, mark in system._marks.values()] if system else []
    if marks and not asked:
        raise InputError(f"--measure: {inputs[0]} has no marks; a system file can set them")
    budgeted = any(mark.budget.model_fields_set for mark in asked)
    if marks and gdb is not None:
        raise InputError("--measure: marks cannot be measured with --gdb")
    if budgeted and gdb is not None:
        say("with --gdb, the budgets are not checked")
        budgeted = False
    if budgeted and not (timed or marks):
        say("with --timing off, the budgets are not checked")

    terminal, result = Terminal(machine, explain), Evaluation()
    tracing = machine.trace(trace, functions=trace_functions) if trace else None
    if tracing:  # so that `timeout` keeps the trace, as Ctrl-C does, even in a background job
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        if system and (marks or (budgeted and timed)):
            probes, window = probes_of(system, firmware), _window(system, time)
            readings = measure(machine, probes, window, profile=profile, each_slice=terminal.show)
            result = Evaluation.of(system, readings)
            print_marks(system, result.metrics)
            stop: str = machine.run("0s")
        else:
            if profile:
                machine.start_profile()
            server = None if gdb is None else GdbServer(machine, gdb)
            stop = terminal.debug(server, time) if server else terminal.run(time)
    except KeyboardInterrupt:
        stop, profile = "interrupted", profile and not (marks or budgeted)
    finally:
        if tracing:
            tracing.close()
    if profile:
        print_profile(**vars(machine.profile()))
    if stop == "idle":
        say(f"at {machine.time * 1e3:g} ms all cores sleep, and nothing can wake them")
    for uart in machine._chip.uarts:
        if uart != machine.board._file.console and machine.uart_output(uart):
            say(f"{uart} printed something too; see it with --set console={uart}")
    for overrun in result.overruns:
        say(str(overrun))
    if statistics:
        _write_statistics(statistics, machine, stop, result)
    failed = stop in ("lockup", "lockdown") or machine.exit_status or result.overruns
    raise typer.Exit(130 if stop == "interrupted" else int(bool(failed)))


def _window(system: System, time: str | None) -> Window:
    """--time moves its end."""
    window = system._file.measure
    if time is None:
        return window
    if picoseconds(time) <= window.warm_up:
        warm_up = format_time(window.warm_up / PICOSECONDS)
        raise InputError(f"--time {time}: nothing would be measured; measure.warm_up is {warm_up}")
    return window.model_copy(update={"time": picoseconds(time) - window.warm_up})


def _write_statistics(path: Path, machine: Machine, stop: str, result: Evaluation) -> None:
    content: dict[str, object] = {
        "format": 1,
        "stop": stop,
        "exit_status": machine.exit_status,
        "seconds": machine.time,
    }
    content |= {name: t.to_dict("records") for name, t in vars(machine.statistics()).items()}
    content["events"] = [asdict(event) for event in machine.events]
    if result.metrics:
        content["metrics"] = {k: None if math.isnan(v) else v for k, v in result.metrics.items()}
    write_whole(path, json.dumps(content, indent=2).encode())
