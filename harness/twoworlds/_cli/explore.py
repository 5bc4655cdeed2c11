from typing import Annotated

import typer

import twoworlds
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
from twoworlds._terminal import say

_SHOWN = 10


def explore(
    system: SystemName,
    out: Out,
    layouts: Annotated[int, typer.Option(metavar="N", help="Simulate at most so many.")] = 60,
    mark: Annotated[
        str | None, typer.Option(metavar="NAME", help="The mark whose throughput counts.")
    ] = None,
    vary_board: Annotated[
        bool, typer.Option(help="Try the ranking with other values for uncertain parameters.")
    ] = True,
    seed: Annotated[int, typer.Option(metavar="N", help="For the optimiser.")] = 1,
    board: BoardName = None,
    assignments: Set = None,
    scheduler: Scheduler = None,
) -> None:
    """Rank a system's memory layouts, and write the best one."""
    base = system_of(system, board, assignments)
    out.mkdir(parents=True, exist_ok=True)  # fail now, rather than after the runs
    with executor_at(scheduler) as executor, progress_bars() as show:
        found = twoworlds.explore(
            base,
            layouts=layouts,
            mark=mark,
            vary_board=vary_board,
            seed=seed,
            executor=executor,
            on_progress=show,
        )
    found.save(out)

    choices = ["rank", *found.illegal.columns[:-1]]
    print_table(
        [*(key.replace(".", "\n") for key in choices), "worst\nthroughput", "worst\nloss"],
        [
            [
                *(str(row[key]) for key in choices),
                f"{row['throughput_worst']:,.1f}",
                f"{row['loss_worst']:.2f} %",
            ]
            for row in found.layouts.head(_SHOWN).to_dict("records")
        ],
    )
    print(found.summary())
    say(f"wrote {out / 'report.html'}, {out / 'layouts.csv'} and {out / 'best.toml'}")
    raise typer.Exit(int(not found.meets_budgets))
