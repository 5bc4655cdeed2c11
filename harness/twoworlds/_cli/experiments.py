from pathlib import Path
from typing import Annotated

import typer

import twoworlds
from twoworlds import InputError, load_board
from twoworlds._cli.common import (
    BoardName,
    Out,
    Quick,
    Set,
    print_table,
    progress_bars,
    settings_of,
)
from twoworlds._terminal import say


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
        load_board(board or kinds[0], settings_of(assignments)) if board or assignments else None
    )
    out.mkdir(parents=True, exist_ok=True)  # fail now, rather than after the runs
    with progress_bars() as show:
        results = twoworlds.reproduce(
            *names or [], quick=quick, board=hardware, seed=seed, on_progress=show
        )
    results.save(out)
    scored = results.rows.query("verdict != 'not scored'").fillna({"role": ""})
    print_table(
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
    for name, result in results.experiments.items():
        if result.note:
            say(f"{name}: {result.note}")
    say(f"wrote {out / 'report.html'}")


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
    start = load_board(board, settings_of(assignments))
    if start._file.fitted:
        say("trying " + ", ".join(start._file.fitted))
    result = twoworlds.calibrate(
        start,
        quick=quick,
        on_trial=lambda values, cost: say(f"{list(values.values())}: cost {cost:.3f}"),
    )
    before = start.parameters()
    print_table(
        ["Parameter", "Was", "Fitted"],
        [[name, str(before[name]), str(value)] for name, value in result.parameters.items()],
    )
    print()
    print_table(
        ["Row", "Simulated", "Published", "Verdict"],
        [
            [r["id"], f"{r['simulated']:.6g}", f"{r['published']:.6g}", r["verdict"]]
            for r in result.rows.to_dict("records")
        ],
    )
    if out:
        result.save(out)
