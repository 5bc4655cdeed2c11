"""Turns the cores' marks into named tracks."""

import functools
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from twoworlds._core import Platform
from twoworlds._events import Event
from twoworlds._observe import Mark, Observation
from twoworlds._owners import NOBODY, Owners, short_name
from twoworlds._symbols import Symbols
from twoworlds._trace.names import Names
from twoworlds._trace.sink import ASLEEP, BOARD, TRACKS, WORLDS, Sink
from twoworlds._units import PICOSECONDS

_TRANSITIONS = ("exception", "resumed", "world", "awake")
_DEEPEST = 8  # a handler that never returns is forgotten in the end
_HIDDEN_HANDLER = 1  # IPSR, while a Secure handler has called Non-secure code


class _Shown(NamedTuple):
    """The name on each of TRACKS."""

    world: str = ""
    level: str = ""
    partition: str = ""
    exception: str = ""
    function: str = ""

    @property
    def context(self) -> tuple[str, ...]:
        return self.world, self.level, self.partition


_SLEEPING, _NOTHING = _Shown(ASLEEP), _Shown()


@dataclass
class _Core:
    unit: str
    time: int = 0
    shown: _Shown = _NOTHING
    # A Cortex-A does not know which handler is active, so each context has its own pile.
    handlers: dict[tuple[str, ...], deque[str]] = field(
        default_factory=lambda: defaultdict(lambda: deque(maxlen=_DEEPEST))
    )


@dataclass(frozen=True)
class _Counts:
    time: int
    cycles: Counter[int]  # by core
    slept: Counter[int]
    stalls: Counter[tuple[int, str]]  # by core and cause


class Tracer:
    def __init__(
        self,
        platform: Platform,
        observation: Observation,
        names: Names,
        symbols: Symbols,
        owners: Owners,
        events: Callable[[], Sequence[Event]],
    ) -> None:
        self._platform = platform
        self._observation = observation
        self._names = names
        self._symbols = symbols
        self._owners = owners
        self._events = events
        self._sinks: list[Sink] = []
        self._place = functools.lru_cache(1 << 16)(self._find_place)
        self._restart()

    def add(self, sink: Sink) -> None:
        if not self._sinks:
            self._restart()
            self._observation.listeners.append(self._hear)
            self._observation.after_delivery.append(self._sample)
        self._sinks.append(sink)
        sink._leave = self._remove
        self._configure()
        for core in self._cores:
            _tell(sink, max(core.time, self._counts.time), core.unit, _NOTHING, core.shown)
        sink._reached(self._counts.time, last=False)

    def _remove(self, sink: Sink) -> None:
        self._sinks.remove(sink)
        self._configure()
        if not self._sinks:
            self._observation.listeners.remove(self._hear)
            self._observation.after_delivery.remove(self._sample)
        end = max(self._counts.time, *(core.time for core in self._cores))
        for core in self._cores:
            _tell(sink, end, core.unit, core.shown, _NOTHING)
        sink._reached(end, last=True)

    def _restart(self) -> None:
        self._counts = self._count()
        self._cores = [_Core(unit, self._counts.time) for unit in self._names.cores]
        self._events_told = len(self._events())

    def _configure(self) -> None:
        sinks, watch = self._sinks, self._observation.watch
        # A plain branch can lead from one partition to another.
        several = len(self._owners.names) > 1
        watch.tracing = bool(sinks)
        watch.tracing_functions = any(sink._functions or several for sink in sinks)
        self._observation.longest_slice = min((sink._every for sink in sinks), default=None)

    def _hear(self, mark: Mark) -> None:
        core = self._cores[mark.core]
        if mark.kind == "function":
            partition, function = self._place(mark.address, mark.secure, mark.physical)
            self._show(core, mark.time, core.shown._replace(partition=partition, function=function))
        elif mark.kind in _TRANSITIONS:
            partition, function = self._place(mark.address, mark.secure, mark.physical)
            level = self._names.level(mark.kind, mark.value)
            now = _Shown(WORLDS[mark.secure], level, partition, "", function)
            self._show(core, mark.time, now._replace(exception=self._handler(core, mark, now)))
        elif mark.kind == "asleep":
            self._show(core, mark.time, _SLEEPING)
        elif mark.kind == "raised":
            unit = BOARD if self._names.is_shared(mark.value) else core.unit
            name = self._names.interrupt(mark.value)
            if mark.value < 0:  # which each world has to itself
                name = f"{name} ({WORLDS[mark.secure]})"
            for sink in self._sinks:
                sink._instant(mark.time, unit, "raised", name, "")

    def _handler(self, core: _Core, mark: Mark, now: _Shown) -> str:
        if self._names.m_profile:
            if mark.value == _HIDDEN_HANDLER:
                return core.shown.exception
            return self._names.exception(mark.value) if mark.value else ""
        left, active = core.handlers[core.shown.context], core.handlers[now.context]
        if mark.kind == "exception":
            active.append(self._names.exception(mark.value))
        elif mark.kind == "resumed" and now.level < core.shown.level:
            left.clear()  # an operating system need not return in the order of its entries
        elif mark.kind == "resumed" and left:
            left.pop()
        return active[-1] if active else ""

    def _show(self, core: _Core, time: int, names: _Shown) -> None:
        core.time = max(core.time, time)
        for sink in self._sinks:
            _tell(sink, core.time, core.unit, core.shown, names)
        core.shown = names

    def _find_place(self, address: int, secure: bool, physical: int) -> tuple[str, str]:
        found = self._symbols.function_running(address, secure, physical)
        owner = self._owners.at(physical)
        if found is None:
            return owner, NOBODY
        return short_name(found.image) if owner == NOBODY else owner, found.name

    def _count(self) -> _Counts:
        counts = _Counts(self._platform.status()["time"], Counter(), Counter(), Counter())
        for core, state, cycles, _, _ in self._platform.usage():
            counts.slept[core] += cycles if state == ASLEEP else 0
            counts.cycles[core] += cycles
        for core, _, _, cause, _, cycles in self._platform.stalls():
            counts.stalls[core, cause] += cycles
        return counts

    def _sample(self) -> None:
        events = self._events()
        for event in events[self._events_told :]:
            if event.kind in ("denied", "unmapped"):
                unit = BOARD if event.actor else self._cores[event.core].unit
                name = f"{event.access}: {event.unit if event.kind == 'denied' else 'unmapped'}"
                for sink in self._sinks:
                    sink._instant(
                        round(event.time * PICOSECONDS), unit, "refused", name, str(event)
                    )
        self._events_told = len(events)

        before, now = self._counts, self._count()
        if now.time > before.time:
            self._counts, stalls = now, now.stalls - before.stalls
            for core, unit in enumerate(self._names.cores):
                # One that has slept since the start has left no mark.
                if self._cores[core].shown == _NOTHING and now.slept[core] > before.slept[core]:
                    self._show(self._cores[core], before.time, _SLEEPING)
                spent = {cause: n for (whose, cause), n in stalls.items() if whose == core}
                cycles = max(now.cycles[core] - before.cycles[core], sum(spent.values()))
                shares = {cause: n / cycles for cause, n in spent.items()}
                for sink in self._sinks:
                    sink._stalled(before.time, now.time, unit, shares)
        for sink in self._sinks:
            sink._reached(now.time, last=False)


def _tell(sink: Sink, time: int, unit: str, old: Sequence[str], new: Sequence[str]) -> None:
    for n in range(len(TRACKS) - (not sink._functions)):
        if old[n] != new[n]:
            sink._change(time, unit, TRACKS[n], old[n], new[n])
