import io
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from twoworlds._board import Board, load_board
from twoworlds._experiment import Experiment, select
from twoworlds._lab import Lab, local_processes
from twoworlds._plots import style


@dataclass(frozen=True)
class Result:
    """One experiment's rows beside the published ones, and its raw samples."""

    rows: pd.DataFrame
    samples: pd.DataFrame
    _experiment: Experiment = field(repr=False)
    note: str = ""  # about this run, such as what `quick` left out

    def figure(self) -> Figure:
        rows = self.rows.set_index(self.rows["id"].str.split("/", n=1).str[1])
        with style():
            figure = self._experiment.draw(rows, self.samples)
            figure.suptitle(self._experiment.title, fontweight="bold")
        return figure

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        with style():
            self.figure().savefig(image, format="png", dpi=110)
        return image.getvalue()


@dataclass(frozen=True)
class Results:
    """What `reproduce` measured. Index it by an experiment's name."""

    experiments: dict[str, Result]
    boards: dict[str, Board]  # by kind, such as "musca-a"
    quick: bool
    seed: int

    def __getitem__(self, name: str) -> Result:
        return self.experiments[name]

    @property
    def rows(self) -> pd.DataFrame:
        return pd.concat([result.rows for result in self.experiments.values()], ignore_index=True)

    def save(self, folder: str | Path) -> None:
        """Writes results.csv, samples, figures, report.html and manifest.json."""
        from twoworlds._report import save_results

        save_results(self, Path(folder))


def reproduce(
    *names: str | Experiment,
    quick: bool = False,
    board: Board | None = None,
    seed: int = 1,
    executor: Executor | None = None,
    on_progress: Callable[[str, int, int], None] | None = None,
) -> Results:
    """Runs the experiments whose names start with any of `names`, or all of them.

    An experiment can stand for its name, such as `experiments.urtz_mibench.over("2ms")`.
    With a `board`, only those for its kind are run, on it. `quick` shortens the windows.
    `on_progress` gets a name, its points done and its points in all.
    """
    experiments = [name for name in names if isinstance(name, Experiment)]
    prefixes = [name for name in names if isinstance(name, str)]
    if prefixes or not experiments:
        experiments += select(prefixes, board._file.board if board else None)
    boards = {kind: board or load_board(kind) for kind in sorted({e.board for e in experiments})}
    results = {}
    with local_processes(executor) as pool:
        labs = {kind: Lab(pool, boards[kind], quick=quick, seed=seed) for kind in boards}
        for experiment in experiments:
            lab = labs[experiment.board]
            if on_progress:
                lab.on_progress = partial(on_progress, experiment.name)
            outcome = experiment.run(lab)
            results[experiment.name] = Result(
                experiment.compare(outcome), outcome.samples, experiment, outcome.note
            )
    return Results(results, boards, quick, seed)
