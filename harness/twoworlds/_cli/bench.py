import json
from pathlib import Path
from typing import Annotated

import typer

import twoworlds
from twoworlds._cli.common import progress_bars
from twoworlds._output import write_whole

_HEADINGS = ("Case", "Result", "Target", "Verdict", "Seconds", "Against", "MIPS")


def bench(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CASE]...", help="Parts of their names, such as zynq7000/compute."),
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="One short run of each.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Also build Linux, and boot it.")] = False,
    json_file: Annotated[
        Path | None, typer.Option("--json", metavar="FILE", help="Write the table.")
    ] = None,
) -> None:
    """Measure the simulator's speed against QEMU's, and its use of memory."""
    with progress_bars() as show:
        table = twoworlds.bench(
            *names or [],
            quick=quick,
            full=full,
            on_progress=lambda done, total: show("bench", done, total),
        )
    rows = json.loads(table.to_json(orient="records"))
    _print_markdown([_HEADINGS, *(_cells(**row) for row in rows)])
    if json_file:
        content = {"format": 1, "quick": quick, "cases": rows}
        write_whole(json_file, json.dumps(content, indent=2).encode())


def _cells(
    case: str,
    value: float | None,
    unit: str,
    target: str,
    verdict: str,
    seconds: float | None,
    reference_seconds: float | None,
    instructions: int | None,
) -> tuple[str, ...]:
    result = "" if value is None else f"{value:.{2 if unit.startswith('x') else 0}f} {unit}"
    times = ("" if time is None else f"{time:.2f}" for time in (seconds, reference_seconds))
    rate = f"{instructions / seconds / 1e6:.0f}" if instructions and seconds else ""
    return case, result, target, verdict, *times, rate


def _print_markdown(rows: list[tuple[str, ...]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in (rows[0], ["-" * width for width in widths], *rows[1:]):
        print("|", " | ".join(map(str.ljust, row, widths)), "|")
