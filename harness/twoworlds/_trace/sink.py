from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Self

from twoworlds._errors import InputError
from twoworlds._units import PICOSECONDS, parse_time

BOARD = "board"  # the unit of what no one core did
ASLEEP = "asleep"
WORLDS = ("Non-secure", "Secure")
TRACKS = ("world", "level", "partition", "exception", "function")  # only AArch64 has levels


class Sink(ABC):
    """Hears from a Tracer until it is closed. Times are in picoseconds.

    A unit is a core or the board. Each of a core's TRACKS shows one name at a time.
    """

    def __init__(self, functions: bool, every: str) -> None:
        try:
            self._every = parse_time(every)
        except ValueError as error:
            raise InputError(f"every: {error}") from None
        if self._every < PICOSECONDS // 10**6:
            raise InputError(f"every: {every} is too short; the least is 1us")
        self._functions = functions
        self._leave: Callable[[Sink], None] | None = None

    def close(self) -> None:
        if leave := self._leave:
            self._leave = None
            leave(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def _change(self, time: int, unit: str, track: str, old: str, new: str) -> None:
        """An empty name is a gap."""

    @abstractmethod
    def _instant(self, time: int, unit: str, track: str, name: str, detail: str) -> None:
        """The track is "raised" or "refused"."""

    @abstractmethod
    def _stalled(self, start: int, end: int, unit: str, shares: Mapping[str, float]) -> None:
        """The fraction of the time, by cause."""

    @abstractmethod
    def _reached(self, time: int, *, last: bool) -> None:
        """All until then has been told."""
