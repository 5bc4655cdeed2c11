"""A system at every point of a grid."""

import itertools
import math
import re
import sys
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Executor
from pathlib import Path

import numpy as np
import pandas as pd

from twoworlds._errors import InputError
from twoworlds._limits import MOST_POINTS
from twoworlds._measure import Evaluation
from twoworlds._runner import evaluate_all
from twoworlds._system import System, load_system

_SLOW_TO_CHECK = 100  # points; with more, progress shows before all have been validated

_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)\s*[-=+@]")


def sweep(
    system: System | str | Path,
    vary: Mapping[str, Collection[object]],
    *,
    executor: Executor | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> pd.DataFrame:
    """Measures a system with every combination of the values of some keys of it or its board.

    Each point has a row: its values, `status` ("ok", "over budget" or "failed"), `problem`, and
    the metrics, in seconds and per second. Finished points are cached. `executor` simulates in
    place of this computer's cores. `on_progress` gets the points done and the points to run.
    """
    points = grid(vary)
    base = system if isinstance(system, System) else load_system(system)
    of_board = base.board._document.settings if "board" in vary else {}
    report = on_progress or (lambda done, total: None)
    systems, results = {}, {}
    for index, point in enumerate(points):
        if index == _SLOW_TO_CHECK:
            report(0, len(points))
        try:
            systems[index] = base.with_settings({**of_board, **point})
        except InputError as error:
            results[index] = Evaluation(error=str(error))
    if not systems:  # such as for a misspelt key
        raise InputError(results[0].error)
    evaluations = evaluate_all([*systems.values()], executor=executor, on_progress=on_progress)
    results |= dict(zip(systems, evaluations, strict=True))
    table = pd.DataFrame([_row(results[index]) for index in range(len(points))])
    for place, path in enumerate(vary):
        table.insert(place, path, [point[path] for point in points])
    table.attrs["cached"] = sum(result.cached for result in evaluations)
    return table


def grid(vary: Mapping[str, Collection[object]]) -> list[dict[str, object]]:
    """The last key changes fastest."""
    for path, values in vary.items():
        if isinstance(values, str) or not isinstance(values, Collection) or not _length(values):
            raise InputError(f"{path}: it needs a list of values to take, not {values!r}")
    count = math.prod(_length(values) for values in vary.values())
    if count > MOST_POINTS:
        many = f"{count:,}" if count < 10**18 else "over 10^18"
        raise InputError(f"the grid has {many} points, and the limit is {MOST_POINTS:,}")
    # NumPy's integers are not Python's.
    axes = ([v.item() if isinstance(v, np.generic) else v for v in axis] for axis in vary.values())
    return [dict(zip(vary, values, strict=True)) for values in itertools.product(*axes)]


def _length(values: Collection[object]) -> int:
    try:
        return len(values)
    except OverflowError:  # a range
        return sys.maxsize


def as_csv(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def defuse(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    safe = table.map(defuse).rename(columns=defuse)
    return safe.to_csv(index=False, float_format="%.10g").encode(errors="replace")


def _row(result: Evaluation) -> dict[str, object]:
    status = "failed" if result.error else "over budget" if result.overruns else "ok"
    problem = result.error or "; ".join(map(str, result.overruns))
    return {"status": status, "problem": problem, **result.metrics}
