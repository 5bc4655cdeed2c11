"""Which layouts to simulate: all of them if they are few, and else those that promise most."""

import math
import random
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, product

from twoworlds._errors import InputError
from twoworlds._explore.space import Pick, Space
from twoworlds._explore.trial import BUDGETS, RESOLUTION, Bench, Trial
from twoworlds._system import System

with warnings.catch_warnings(action="ignore"):  # in a notebook, about a progress bar that is unused
    import optuna

_COUNTED = 4000  # picks. With more, the number of layouts is estimated from as many samples.
_BATCH = 6  # whatever the number of cores, so that the result is the same everywhere
_PATIENCE = 40  # proposals for each new layout
_USELESS = -1000.0

Key = tuple[str, ...]


@dataclass(frozen=True)
class Coverage:
    simulated: int
    legal: int  # distinct layouts
    counted: bool  # or else estimated
    duplicates: int  # proposals that were equivalent to an earlier layout

    def __str__(self) -> str:
        if self.counted and self.simulated >= self.legal:
            return f"All {self.simulated} distinct legal layouts were simulated."
        legal = f"{self.legal:,}" if self.counted else f"about {float(f'{self.legal:.2g}'):,.0f}"
        percent = 100 * self.simulated / self.legal
        share = f"{percent:.2g} %" if percent >= 0.01 else "under 0.01 %"
        return (
            f"{self.simulated} of {legal} distinct legal layouts were simulated ({share}): first "
            "the obvious ones, then those that Optuna proposed. A better one may exist."
        )


class Search:
    def __init__(self, bench: Bench, seed: int, on_progress: Callable[[int], None]) -> None:
        self.space: Space = bench.space
        self.trials: list[Trial] = []
        self.refused: list[tuple[Pick, str]] = []
        self._bench = bench
        self._seed = seed
        self._on_progress = on_progress
        self._scores: dict[Key, float] = {}
        self._duplicates = 0

    def run(self, limit: int) -> Coverage:
        picks = math.prod(len(options) for options in self.space.choices.values())
        counted = picks <= _COUNTED
        sample = self._every_pick() if counted else self._random_picks()
        distinct = [pick for pick in sample if pick == self.space.canonical(pick)]
        legal = sum(isinstance(self._build(pick), System) for pick in distinct)
        obvious = [self.space.own, *self.space.seeds()]
        if counted and legal <= limit:
            self._simulate(list(self._admit([*obvious, *distinct])))
            legal = len(self.trials)
        else:
            self._simulate(list(islice(self._admit(obvious), max(1, 2 * limit // 3))))
            self._optimise(limit)
        estimate = legal if counted else legal * picks // _COUNTED
        return Coverage(
            len(self.trials), max(estimate, len(self.trials)), counted, self._duplicates
        )

    def _every_pick(self) -> Iterator[Pick]:
        for options in product(*self.space.choices.values()):
            yield dict(zip(self.space.choices, options, strict=True))

    def _random_picks(self) -> Iterator[Pick]:
        choose = random.Random(self._seed).choice
        for _ in range(_COUNTED):
            yield {key: choose(options) for key, options in self.space.choices.items()}

    def _key(self, pick: Pick) -> Key:
        return tuple(self.space.canonical(pick).values())

    def _build(self, pick: Pick) -> System | str:
        """The system, or why it is illegal."""
        try:
            return self.space.system.with_settings(self.space.settings(pick))
        except InputError as error:
            return self._plain(str(error))

    def _plain(self, error: str) -> str:
        """Without the file and the settings, which the layout's row shows."""
        path = re.escape(str(self.space.system._document.path))
        return re.sub(rf"{path}(?::\d+)?: (\S+)(?: \(with .*?\))?: ", r"\1: ", error, count=1)

    def _admit(self, picks: Iterable[Pick]) -> Iterator[tuple[Pick, System]]:
        """Those that are new and legal."""
        for pick in picks:
            if self._key(pick) in self._scores:
                self._duplicates += 1
                continue
            self._scores[self._key(pick)] = _USELESS
            if isinstance(system := self._build(pick), System):
                yield pick, system
            else:
                self.refused.append((pick, system))

    def _simulate(self, layouts: list[tuple[Pick, System]]) -> None:
        before = len(self.trials)

        def show(done: int, total: int) -> None:
            self._on_progress(before + len(layouts) * done // max(total, 1))

        for trial in self._bench.try_out(layouts, show):
            if trial.error:
                self.refused.append((trial.pick, self._plain(trial.error)))
            else:
                self.trials.append(trial)
                self._scores[self._key(trial.pick)] = _score(trial)

    def _optimise(self, limit: int) -> None:
        choices: dict[str, optuna.distributions.BaseDistribution] = {
            key: optuna.distributions.CategoricalDistribution(options)
            for key, options in self.space.choices.items()
        }
        with _quiet_optuna():
            sampler = optuna.samplers.TPESampler(seed=self._seed, n_startup_trials=1)
            study = optuna.create_study(direction="maximize", sampler=sampler)
            for trial in self.trials:
                value = _score(trial)
                study.add_trial(
                    optuna.trial.create_trial(params=trial.pick, distributions=choices, value=value)
                )
            for _ in range(limit):  # a bound, should every layout fail to run
                wanted = min(_BATCH, limit - len(self.trials))
                asked: list[optuna.Trial] = []
                batch: list[tuple[Pick, System]] = []
                while len(batch) < wanted and len(asked) < _PATIENCE * wanted:
                    asked.append(study.ask(choices))
                    batch += self._admit([{key: asked[-1].params[key] for key in choices}])
                if not batch:
                    return
                self._simulate(batch)
                for proposal in asked:
                    pick = {key: proposal.params[key] for key in choices}
                    study.tell(proposal, self._scores[self._key(pick)])


def _score(trial: Trial) -> float:
    """The ranking's order, near enough, as one number."""
    speed = math.log1p(trial.goal.throughput(trial.worst))
    thrift = RESOLUTION * (trial.interference_free - math.log1p(trial.fast_memory) / 20)
    return speed + thrift - 100 * BUDGETS.index(trial.budgets)


@contextmanager
def _quiet_optuna() -> Iterator[None]:
    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            yield
    finally:
        optuna.logging.set_verbosity(level)
