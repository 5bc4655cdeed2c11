"""One layout, simulated alone, beside its real neighbours and beside the worst ones."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Self

import pandas as pd

from twoworlds._errors import InputError, suggest
from twoworlds._explore.space import Pick, Space
from twoworlds._measure import Evaluation
from twoworlds._runner import evaluate_all
from twoworlds._system import System
from twoworlds._units import PICOSECONDS

BUDGETS = ("met", "met beside the real neighbour only", "blown")
RESOLUTION = 1e-4  # throughputs that are closer differ only by where the window fell


@dataclass(frozen=True)
class Goal:
    """Whose throughput counts, and what that is."""

    subject: str
    mark: str | None
    counts: bool = False

    @classmethod
    def of(cls, system: System, wanted: str | None) -> Self:
        marks = system._marks
        timed = {name: entry for name, entry in marks.items() if entry[1].interrupt is None}
        if wanted is not None and wanted not in timed:
            hint = suggest(wanted, timed) if timed else "this system has none"
            raise InputError(f"{wanted!r} is not the mark of a function or a counter; {hint}")
        if name := wanted or next(iter(timed), None):
            return cls(timed[name][0], name, timed[name][1].counter is not None)
        running = [n for n, p in system._file.partitions.items() if getattr(p, "start", True)]
        if not running:
            raise system._document.error("partitions", "none of them starts")
        return cls(next((owner for owner, _ in marks.values()), running[0]), None)

    @property
    def unit(self) -> str:
        if self.mark is None:
            return f"instructions of {self.subject} a second"
        return f"counts of {self.mark} a second" if self.counts else f"1 / mean time of {self.mark}"

    def throughput(self, run: "Run") -> float:
        metrics = run.evaluation.metrics
        if self.mark is None:
            rows = run.evaluation._tables["functions"]
            done: int = sum(row["instructions"] for row in rows if row["image"] == self.subject)
            return done * PICOSECONDS / run.system._file.measure.time
        if self.counts:
            return metrics[f"{self.mark}.rate"]
        mean = metrics[f"{self.mark}.mean"]
        return 1 / mean if mean > 0 else 0


@dataclass(frozen=True)
class Run:
    system: System
    evaluation: Evaluation


@dataclass(frozen=True)
class Trial:
    space: Space
    goal: Goal
    pick: Pick
    alone: Run
    real: Run
    attacks: dict[str, Run]  # by what is thrashed

    @property
    def error(self) -> str:
        runs = {"": self.real, "alone: ": self.alone}
        runs |= {f"with the {name} thrashed: ": run for name, run in self.attacks.items()}
        return next((w + r.evaluation.error for w, r in runs.items() if r.evaluation.error), "")

    @property
    def worst(self) -> Run:
        return min(self._accompanied, key=self.goal.throughput)

    @property
    def budgets(self) -> str:
        if self.real.evaluation.overruns:
            return BUDGETS[2]
        return BUDGETS[any(run.evaluation.overruns for run in self._accompanied)]

    @property
    def fast_memory(self) -> int:
        regions = self.real.system._layout.values()
        return sum(r.size for r in regions if r.memory in self.space.fast and r.part != "slices")

    @property
    def jitter(self) -> float:
        """The most of any of the subject's marked interrupts, in any company."""
        jitters = [
            run.evaluation.metrics[f"{name}.jitter"]
            for run in self._accompanied
            for name, (owner, mark) in run.system._marks.items()
            if owner == self.goal.subject and mark.interrupt is not None
        ]
        return max((jitter for jitter in jitters if not math.isnan(jitter)), default=math.nan)

    @property
    def interference_free(self) -> bool:
        """No other core ever held it up, and nor did a neighbour on its own."""
        core = self.space.core_of(self.goal.subject)
        stalls = (row for run in self._accompanied for row in run.evaluation._tables["stalls"])
        if any(row["core"] == core != row["culprit"] for row in stalls):
            return False
        on_core = [n for n in self.real.system._file.partitions if self.space.core_of(n) == core]
        return len(on_core) == 1 or self.loss(self.worst) <= 100 * RESOLUTION

    def loss(self, run: Run) -> float:
        """In percent of the throughput alone."""
        alone = self.goal.throughput(self.alone)
        return round(100 * (1 - self.goal.throughput(run) / alone), 2) + 0.0 if alone else math.nan

    def stalls(self, run: Run) -> pd.DataFrame:
        """The subject's, the dearest first. Each has its share of the window's cycles."""
        keys = ["port", "function", "cause", "culprit"]
        rows = [
            r for r in run.evaluation._tables["function_stalls"] if r["image"] == self.goal.subject
        ]
        table = pd.DataFrame(rows, columns=[*keys, "cycles"]).groupby(keys, as_index=False).sum()
        cycles = run.system._file.measure.time * self.space.hertz / PICOSECONDS
        table["share"] = table["cycles"] / cycles
        return table.sort_values("cycles", ascending=False, kind="stable", ignore_index=True)

    @property
    def _accompanied(self) -> list[Run]:
        return [*self.attacks.values(), self.real]


@dataclass(frozen=True)
class Bench:
    space: Space
    goal: Goal
    executor: Executor | None

    def run(
        self, systems: Sequence[System], on_progress: Callable[[int, int], None] | None = None
    ) -> list[Run]:
        evaluations = evaluate_all(
            systems, profile=True, executor=self.executor, on_progress=on_progress
        )
        return [Run(*pair) for pair in zip(systems, evaluations, strict=True)]

    def try_out(
        self, layouts: Sequence[tuple[Pick, System]], on_progress: Callable[[int, int], None]
    ) -> list[Trial]:
        plans = []
        for _, system in layouts:
            others = [self.space.alone(), *(attacks := self.space.attacks(system)).values()]
            plans.append(([system, *(system.with_settings(s) for s in others if s)], attacks))
        runs = iter(self.run([system for systems, _ in plans for system in systems], on_progress))
        trials = []
        for (pick, _), (_, attacks) in zip(layouts, plans, strict=True):
            real = next(runs)
            alone = next(runs) if self.space.alone() else real
            thrashed = {name: next(runs) for name in attacks}
            trials.append(Trial(self.space, self.goal, pick, alone, real, thrashed))
        return trials
