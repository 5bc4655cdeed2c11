"""Watching the cores as they run. It slows the simulator, and changes no simulated cycle."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from twoworlds._core import Alias, Platform
from twoworlds._display import Tables
from twoworlds._symbols import Located, Symbols
from twoworlds._units import PICOSECONDS

if TYPE_CHECKING:
    import pandas as pd

_UNKNOWN = "(unknown)"


class Mark(NamedTuple):
    """vp/debug/watch.h lists the kinds."""

    time: int  # picoseconds
    core: int
    secure: bool
    kind: str
    address: int
    physical: int
    value: int


@dataclass(frozen=True, repr=False)
class Profile(Tables):
    """What each function itself cost, without those that it called. The dearest comes first."""

    # core, world, image, function, address, size, calls, instructions, cycles
    functions: "pd.DataFrame"
    # core, world, image, function, port, target, cause, culprit, cycles
    stalls: "pd.DataFrame"


@dataclass(frozen=True)
class Timing:
    """It grows as the machine runs."""

    seconds: list[float] = field(default_factory=list)


class Observation:
    """A machine's observers, and those who listen to their marks."""

    def __init__(self, platform: Platform, symbols: Symbols) -> None:
        self.watch = platform.watch
        self.listeners: list[Callable[[Mark], None]] = []
        self.after_delivery: list[Callable[[], None]] = []
        self.longest_slice: int | None = None  # picoseconds between deliveries
        self._platform = platform
        self._symbols = symbols
        self.watch.boundaries = symbols.boundaries()
        self.watch.aliases = [Alias(*kernel) for kernel in symbols.kernels()]
        self.restart_profile()

    def restart_profile(self) -> None:
        self._platform.set_observing(True)

    def deliver(self) -> None:
        for mark in sorted(self.watch.take_marks(), key=lambda mark: mark[0]):
            for listener in self.listeners:
                listener(Mark(*mark))
        for call in self.after_delivery:
            call()

    def profile(self) -> Profile:
        import pandas as pd

        functions, stalls, symbols = [], [], self._symbols
        linked = {0, *self.watch.boundaries}  # a span that starts elsewhere is a kernel's alias
        for core, (secure, start, physical), calls, *spent, waits in self._platform.profile():
            find = symbols.function_at if start in linked else symbols.function_running
            found = find(start, secure, physical)
            world = "secure" if secure else "non-secure"
            name = (core, world, *((found.image, found.name) if found else ("", _UNKNOWN)))
            address, size = (found.symbol.address, found.symbol.size) if found else (0, 0)
            entered = found and (start == address or physical == found.physical)
            functions.append((*name, address, size, calls if entered else 0, *spent))
            stalls += [(*name, *wait) for wait in waits]

        def table(
            rows: Sequence[tuple[object, ...]], keys: list[str], sums: list[str]
        ) -> pd.DataFrame:
            keys = ["core", "world", "image", "function", *keys]
            summed = pd.DataFrame(rows, columns=keys + sums).groupby(keys)[sums].sum()
            return summed.sort_values("cycles", ascending=False, kind="stable").reset_index()

        # Of one type whatever their values: pandas mixes signed and unsigned numbers into floats.
        places = {"address": "uint64", "size": "uint64"}
        return Profile(
            table(functions, [*places], ["calls", "instructions", "cycles"]).astype(places),
            table(stalls, ["port", "target", "cause", "culprit"], ["cycles"]),
        )

    def time_calls(self, function: Located) -> Timing:
        timing, symbols = Timing(), self._symbols

        def listen(mark: Mark) -> None:
            if mark.kind == "returned" and _is_in(symbols, function, mark):
                timing.seconds.append((mark.time - mark.value) / PICOSECONDS)

        self._listen(function, listen)
        return timing

    def time_interrupt(
        self, number: int, handler: Located, *, per_core: bool, per_world: bool, shared: bool
    ) -> Timing:
        """Each core, and each world too, may have an interrupt of that number to itself."""
        timing, symbols = Timing(), self._symbols
        raised: dict[object, int] = {}

        def listen(mark: Mark) -> None:
            line = (per_core and mark.core, per_world and mark.secure)
            if mark.kind == "raised" and mark.value == number:
                raised[line] = mark.time if shared else raised.get(line, mark.time)
            elif mark.kind == "called" and _is_in(symbols, handler, mark) and line in raised:
                timing.seconds.append((mark.time - raised.pop(line)) / PICOSECONDS)

        self.watch.timed_interrupts |= {number}
        self._listen(handler, listen)
        return timing

    def _listen(self, function: Located, listener: Callable[[Mark], None]) -> None:
        self.watch.timed_functions |= {function.symbol.address}
        self.listeners.append(listener)


def _is_in(symbols: Symbols, function: Located, mark: Mark) -> bool:
    """No method: a listener that held its Observation would keep a dropped machine's memory."""
    return symbols.is_entry(function, mark.address, mark.secure, mark.physical)
