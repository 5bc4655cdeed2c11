"""A row of the table: what is measured, and against which target."""

import math
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """A case's `value`. A ratio also has the two times that it compares."""

    value: float
    seconds: float | None = None
    reference_seconds: float | None = None
    instructions: int | None = None


@dataclass(frozen=True)
class Case:
    name: str
    unit: str
    measure: Callable[[], Reading]
    at_least: float | None = None
    at_most: float | None = None
    needs_qemu: bool = False

    def verdict(self, value: float) -> str:
        if math.isnan(value):
            return "not measured"
        if self.at_least is not None:
            return "met" if value >= self.at_least else "missed"
        if self.at_most is not None:
            return "met" if value <= self.at_most else "missed"
        return ""

    @property
    def target(self) -> str:
        if self.at_least is not None:
            return f"at least {self.at_least:g}"
        return "" if self.at_most is None else f"at most {self.at_most:g}"


def repeats(quick: bool) -> range:
    """Noise only ever adds time, so the shortest of a few runs counts."""
    return range(1 if quick else 3)
