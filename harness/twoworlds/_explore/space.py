"""The choices that make up a layout, on any board."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from twoworlds._document import Settings
from twoworlds._system import System
from twoworlds._units import format_size

Pick = dict[str, str]  # one option for each choice


class Space(ABC):
    """The layouts of a system, as seen by the partition that is studied: the subject."""

    hertz: int  # of the subject's core
    fast: list[str]  # the memories that are scarce

    def __init__(self, system: System, subject: str) -> None:
        self.system = system
        self.subject = subject
        self.choices: dict[str, tuple[str, ...]] = {}
        self.own: Pick = {}  # as the file has it
        self.hot: dict[str, list[str]] = {}  # by partition
        self.notes: list[str] = []  # for the report

    @abstractmethod
    def settings(self, pick: Pick) -> Settings:
        """What to change in the system file."""

    @abstractmethod
    def seeds(self) -> Iterator[Pick]:
        """The layouts that a person would try first."""

    @abstractmethod
    def alone(self) -> Settings:
        """What takes the neighbours away."""

    @abstractmethod
    def attacks(self, system: System) -> dict[str, Settings]:
        """The worst-case neighbours of a layout, by what they thrash."""

    def canonical(self, pick: Pick) -> Pick:
        """The same for layouts that are timed alike."""
        return pick

    def spelt_out(self, pick: Pick) -> Pick:
        """For the table."""
        return pick

    def core_of(self, partition: str) -> int:
        return getattr(self.system._file.partitions[partition], "core", 0)

    def whole_cycles(self, cycle: int) -> Settings:
        """A rate is taken over nine tenths of the window. With partitions that take turns, that
        has to be a whole number of their cycles."""
        length = round_up(self.system._file.measure.time, 10 * cycle)
        return {"measure.time": as_time(length)}


def stand_in(name: str, program: str, defines: dict[str, int]) -> dict[str, object]:
    """Gives a partition a stock program in place of its own."""
    keys = {"program": program, "os": "bare-metal", "defines": defines, "sources": [], "marks": {}}
    return {f"partitions.{name}.{key}": value for key, value in keys.items()}


def round_up(value: int, step: int) -> int:
    return -(-value // step) * step


def as_size(size: int) -> str:
    return format_size(size).replace("bytes", "B").replace(" ", "")


def as_time(picoseconds: int) -> str:
    nanoseconds = picoseconds // 1000
    step, unit = next(u for u in ((10**6, "ms"), (1000, "us"), (1, "ns")) if not nanoseconds % u[0])
    return f"{nanoseconds // step}{unit}"
