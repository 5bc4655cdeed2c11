import re
import tomllib
from typing import Annotated

import typer

import twoworlds
from twoworlds import InputError
from twoworlds._cli.common import (
    BoardName,
    Out,
    Scheduler,
    Set,
    SystemName,
    executor_at,
    print_table,
    progress_bars,
    system_of,
)
from twoworlds._document import parse_setting
from twoworlds._marks import format_metric
from twoworlds._output import write_results
from twoworlds._terminal import say

_SHOWN = 40  # rows, and problems


def _split(text: str) -> list[str]:
    """At the commas that are not inside a TOML string, array or table."""
    values, pending = [], ""
    for piece in text.split(","):
        pending += piece
        try:
            if pending.lstrip().startswith(("[", "{", '"', "'")):
                tomllib.loads(f"value = {pending}")
        except (tomllib.TOMLDecodeError, RecursionError):
            pending += ","
        else:
            values.append(pending.strip())
            pending = ""
    return [] if pending else values


def _axes(options: list[str]) -> dict[str, list[str]]:
    axes: dict[str, list[str]] = {}
    for option in options:
        path, _, text = (part.strip() for part in option.partition("="))
        if path in axes:
            raise InputError(f"--vary {path}: it is given twice")
        axes[path] = _split(text)
        if not (path and axes[path] and all(axes[path])):
            raise InputError(f"--vary {option}: expected PATH=VALUE,VALUE,...")
    return axes


def sweep(
    system: SystemName,
    vary: Annotated[
        list[str],
        typer.Option(metavar="PATH=A,B,C", help="A key of the system or board, and its values."),
    ],
    out: Out,
    board: BoardName = None,
    assignments: Set = None,
    scheduler: Scheduler = None,
) -> None:
    """Measure a system at every point of a grid. Run it again to resume."""
    from twoworlds._sweep import as_csv, grid

    typed = _axes(vary)
    points = grid(typed)
    values = {path: [parse_setting(f"={text}")[1] for text in typed[path]] for path in typed}
    base = system_of(system, board, assignments)
    out.mkdir(parents=True, exist_ok=True)  # fail now, rather than after the runs
    with executor_at(scheduler) as executor, progress_bars() as show:
        table = twoworlds.sweep(
            base,
            values,
            executor=executor,
            on_progress=lambda done, total: show("sweep", done, total),
        )
    for path in typed:
        table[path] = [str(point[path]) for point in points]
    write_results(out, "sweep", {"sweep.csv": as_csv(table)})

    rows = table.to_dict("records")
    metrics = [name for name in table.columns[len(typed) + 2 :] if not name.endswith(".min")]
    shown = [name for name in metrics if not re.match(r"cpu\d\.", name)] or metrics
    print_table(
        [*typed, "status", *shown],
        [
            [
                *(row[key] for key in (*typed, "status")),
                *(format_metric(name, row[name]) for name in shown),
            ]
            for row in rows[:_SHOWN]
        ],
    )
    bad = [row for row in rows if row["status"] != "ok"]
    for row in bad[:_SHOWN]:
        say(f"{', '.join(f'{path}={row[path]}' for path in typed)}: {row['problem']}")
    say(
        f"wrote {out / 'sweep.csv'}: {len(rows)} points, {table.attrs['cached']} from the cache, "
        f"{len(bad)} failed or over budget"
    )
    raise typer.Exit(int(bool(bad)))
