"""Refits a board's free parameters, on the `fit` rows only."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pandas as pd

from twoworlds._board import Board
from twoworlds._experiment import published, select
from twoworlds._lab import Lab, local_processes
from twoworlds._output import write_whole

Values = tuple[int, ...]


@dataclass(frozen=True)
class Calibration:
    parameters: dict[str, int]
    rows: pd.DataFrame  # the `fit` rows, with these parameters
    board: Board

    def save(self, path: str | Path) -> None:
        """Writes the board file with the new values, keeping its comments."""
        write_whole(Path(path), self.board._document.edited_text().encode())


def calibrate(
    board: Board,
    *,
    quick: bool = False,
    executor: Executor | None = None,
    on_trial: Callable[[dict[str, int], float], None] | None = None,
) -> Calibration:
    """Minimises the sum of squared errors, each in units of its row's tolerance.

    It searches from the board's present values, within the bounds of its [fitted] table.
    """
    bounds = board._file.fitted
    present = board.parameters()
    for name, (low, high) in bounds.items():
        if not isinstance(present.get(name), int) or low > high:
            raise board._document.error(
                "fitted", f"{name} is not a number of this board, with its lower and upper bound"
            )
    wanted = list(published().query("role == 'fit'")["id"])
    experiments = [
        e
        for e in select([], board._file.board)
        if any(row.startswith(f"{e.name}/") for row in wanted)
    ]
    if not bounds or not experiments:
        lack = "it names no parameter" if experiments else "no experiment has a `fit` row"
        raise board._document.error("fitted", f"there is nothing to calibrate: {lack}")
    trials: dict[Values, pd.DataFrame] = {}

    with local_processes(executor) as pool:

        def cost(values: Values) -> float:
            parameters = dict(zip(bounds, values, strict=True))
            new = values not in trials
            if new:
                lab = Lab(pool, board.with_settings(parameters), quick=quick, only=wanted)
                rows = pd.concat([e.compare(e.run(lab)) for e in experiments], ignore_index=True)
                trials[values] = rows[rows["id"].isin(wanted)]
            total = float(((trials[values]["error"] / trials[values]["tolerance"]) ** 2).sum())
            if new and on_trial:
                on_trial(parameters, total)
            return total

        start = tuple(
            min(max(int(present[name]), low), high) for name, (low, high) in bounds.items()
        )
        best = descend(cost, start, list(bounds.values()))
    parameters = dict(zip(bounds, best, strict=True))
    return Calibration(parameters, trials[best], board.with_settings(parameters))


def descend(cost: Callable[[Values], float], start: Values, bounds: list[list[int]]) -> Values:
    """A pattern search. Trials take seconds and the few parameters are small integers, so the
    libraries' methods, which want gradients or thousands of trials, do not suit."""

    def neighbours(values: Values, fraction: int) -> Iterator[Values]:
        for index, sign in product(range(len(values)), (1, -1)):
            low, high = bounds[index]
            moved = values[index] + sign * max(1, (high - low) // fraction)
            if low <= moved <= high:
                yield (*values[:index], moved, *values[index + 1 :])

    best = start
    for fraction in (8, 32, 1 << 30):
        while better := next((v for v in neighbours(best, fraction) if cost(v) < cost(best)), None):
            best = better
    cost(best)
    return best
