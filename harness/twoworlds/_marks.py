"""What a system file may ask to have measured, and the budgets that it may set."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from twoworlds._document import Table
from twoworlds._units import PICOSECONDS, Rate, Time, format_rate, format_time

_MILLISECOND = PICOSECONDS // 1000
_KEPT_SAMPLES = 100_000


class Window(Table):
    warm_up: Annotated[Time, Field(le=3600 * PICOSECONDS)] = 20 * _MILLISECOND
    time: Annotated[Time, Field(gt=0, le=3600 * PICOSECONDS)] = 100 * _MILLISECOND


class Budget(Table):
    mean: Time | None = None
    max: Time | None = None
    jitter: Time | None = None
    rate: Rate | None = None  # the only one that is a floor


def _as_text(value: object) -> object:
    return str(value) if isinstance(value, int) else value


class Mark(Table):
    function: str | None = None
    interrupt: Annotated[str | None, BeforeValidator(_as_text)] = None
    handler: str | None = None
    counter: str | None = None
    budget: Budget = Budget()

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if [self.function, self.interrupt, self.counter].count(None) != 2:
            raise ValueError("a mark needs just one of `function`, `interrupt` and `counter`")
        if self.handler is not None and self.interrupt is None:
            raise ValueError("only an `interrupt` has a `handler`")
        if self.counter is not None and self.budget.model_fields_set - {"rate"}:
            raise ValueError("a counter's budget can only be a `rate`")
        return self


class Tally:
    """Sums up a growing list of times, which it empties whenever that is long."""

    def __init__(self, samples: list[float]) -> None:
        self._samples = samples
        self._count, self._total = 0, 0.0
        self._extremes: list[float] = []

    def compact(self, longer_than: int = _KEPT_SAMPLES) -> None:
        if len(self._samples) > longer_than:
            self._count += len(self._samples)
            self._total += math.fsum(self._samples)
            self._extremes = [pick(self._samples + self._extremes) for pick in (min, max)]
            self._samples.clear()

    def metrics(self, name: str, seconds: float) -> dict[str, float]:
        self.compact(0)
        least, most = self._extremes or (math.nan, math.nan)
        return {
            f"{name}.mean": self._total / self._count if self._count else math.nan,
            f"{name}.min": least,
            f"{name}.max": most,
            f"{name}.jitter": round(most - least, 12),
            f"{name}.rate": self._count / seconds,
        }


def format_metric(metric: str, value: float) -> str:
    if value != value:
        return "none"
    if metric.endswith(("cycles", "instructions")):
        return f"{value:,.0f}"
    return format_rate(value) if metric.endswith(".rate") else format_time(value)


@dataclass(frozen=True)
class Overrun:
    """A blown budget. The figure is NaN if what is marked never happened."""

    metric: str
    figure: float
    budget: float

    def __str__(self) -> str:
        figure, budget = (format_metric(self.metric, n) for n in (self.figure, self.budget))
        if self.figure != self.figure:
            return f"{self.metric} has a budget of {budget}, and never happened"
        side = "under" if self.figure < self.budget else "over"
        return f"{self.metric} is {figure}, {side} its budget of {budget}"


def overruns(marks: Mapping[str, Mark], metrics: Mapping[str, float]) -> Iterator[Overrun]:
    for name, mark in marks.items():
        for key, limit in mark.budget.model_dump(exclude_none=True).items():
            figure = metrics[f"{name}.{key}"]
            budget = limit if key == "rate" else limit / PICOSECONDS
            if not (figure >= budget if key == "rate" else figure <= budget):
                yield Overrun(f"{name}.{key}", figure, budget)
