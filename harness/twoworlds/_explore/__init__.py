"""Finds the memory layout for a system, as section IV-B of Pinto et al. wishes a tool would."""

from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path

import pandas as pd

from twoworlds import _tzm, _urtz
from twoworlds._errors import InputError
from twoworlds._explore import ranking, sensitivity
from twoworlds._explore.exploration import Exploration
from twoworlds._explore.musca import MuscaSpace
from twoworlds._explore.search import Search
from twoworlds._explore.trial import Bench, Goal
from twoworlds._explore.zynq import ZynqSpace
from twoworlds._lab import MeasurementError
from twoworlds._limits import MOST_POINTS
from twoworlds._system import System, load_system

__all__ = ["Exploration", "explore"]


def explore(
    system: System | str | Path,
    *,
    layouts: int = 60,
    mark: str | None = None,
    vary_board: bool = True,
    seed: int = 1,
    executor: Executor | None = None,
    on_progress: Callable[[str, int, int], None] | None = None,
) -> Exploration:
    """Simulates at most so many `layouts` of a system, and ranks them.

    Throughput is that of `mark`, or else of the file's first function or counter. With
    `vary_board`, the leaders are run again with other values for the board's uncertain parameters.
    `on_progress` gets the name of a stage, its steps done and its steps in all.
    """
    if layouts < 1:
        raise InputError(f"layouts: at least one has to be simulated, not {layouts}")
    if layouts > MOST_POINTS:
        raise InputError(f"layouts: the limit is {MOST_POINTS:,}, not {layouts:,}")
    if not 0 <= seed < 1 << 32:
        raise InputError(f"seed: it must be from 0 to 2^32 - 1, not {seed}")
    system = system if isinstance(system, System) else load_system(system)
    report = on_progress or (lambda stage, done, total: None)
    design = system._design
    if not isinstance(design, _tzm.Design | _urtz.Design):
        raise system._document.error("hypervisor", "it has no memory layouts to choose from")
    goal = Goal.of(system, mark)
    space = (
        MuscaSpace(system, design, goal.subject)
        if isinstance(design, _tzm.Design)
        else ZynqSpace(system, design, goal.subject)
    )
    bench = Bench(space, goal, executor)
    search = Search(bench, seed, lambda done: report("layouts", done, layouts))
    coverage = search.run(layouts)
    report("layouts", coverage.simulated, coverage.simulated)
    if not search.trials:
        raise MeasurementError(f"{system._document.path}: no layout ran; {search.refused[0][1]}")
    if not any(goal.throughput(trial.real) for trial in search.trials):
        raise MeasurementError(
            f"{system._document.path}: {goal.mark or goal.subject} did nothing within the window, "
            "in any layout; see `measure.warm_up` and `measure.time`"
        )
    trials, table = ranking.rank(search.trials)
    illegal = pd.DataFrame(
        [space.spelt_out(pick) | {"reason": reason} for pick, reason in search.refused],
        columns=[*space.choices, "reason"],
    )
    changed = sensitivity.probe(
        bench, trials if vary_board else [], lambda *steps: report("boards", *steps)
    )
    return Exploration(table, illegal, changed, coverage, trials)
