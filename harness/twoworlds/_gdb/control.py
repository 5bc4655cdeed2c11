"""Running and stopping for GDB.

GDB may ask for one core to run while the others stand still. That would change the cycles, so all
always run, and GDB hears only of the cores that it has resumed.
"""

from collections.abc import Callable, Collection
from typing import ClassVar, Literal

from twoworlds._core import Halt, Watchpoint
from twoworlds._errors import InputError
from twoworlds._execution import EachSlice, Stop
from twoworlds._gdb.link import Link
from twoworlds._machine import Machine
from twoworlds._units import PICOSECONDS

Ending = Literal["detached", "killed", "exit", "time", "lockup", "lockdown"]

_SLICE = PICOSECONDS // 1000
_MOMENT = PICOSECONDS // 100_000  # in which a core that is awake begins an instruction
_LONGEST_BOOT = PICOSECONDS
_IDLE_WAIT = 0.05  # real seconds between looks at the console's input
_MOST_POINTS = 256
_LONGEST_WATCH = 1 << 32
_SIGINT, _SIGTRAP, _SIGABRT = 2, 5, 6
_WATCHES = {2: b"watch", 3: b"rwatch", 4: b"awatch"}  # by their kind; 0 and 1 are breakpoints


class Control:
    NOTHING: ClassVar[dict[str, object]] = {
        "breakpoints": set(),
        "watchpoints": [],
        "stepping": set(),
        "halt_on_world_switch": False,
        "halt_on_fault": False,
    }

    def __init__(
        self, machine: Machine, link: Link, time: int | None, each_slice: EachSlice | None
    ) -> None:
        self.ending: Ending | None = None
        self.failure: Ending | None = None
        self.core = 0  # whose registers and addresses GDB means
        self.report = b""  # of the last stop
        self._machine = machine
        self._execution = machine._execution
        self._watch = machine._platform.watch
        self._link = link
        self._end = None if time is None else self._execution.now + time
        self._each_slice = each_slice or (lambda _: None)
        self._points: set[tuple[int, int, int]] = set()

    def attach(self) -> None:
        if self._execution.halt is None:
            self._halt(self._machine.cores, _MOMENT if self._execution.now else _LONGEST_BOOT)
        self._stopped(_SIGTRAP, self._machine.cores)

    def set_point(self, point: tuple[int, int, int], wanted: bool) -> None:
        """A point is a kind, an address and a length."""
        _, address, length = point
        if not self._machine._architecture.is_address(address) or length >= _LONGEST_WATCH:
            raise InputError("there is no such place")
        points = self._points | {point} if wanted else self._points - {point}
        if len(points) > _MOST_POINTS:
            raise InputError("too many breakpoints")
        self._points = points
        self._watch.breakpoints = {at & ~1 for kind, at, _ in points if kind not in _WATCHES}
        self._watch.watchpoints = [
            Watchpoint(at, length, kind != 2, kind != 3)
            for kind, at, length in points
            if kind in _WATCHES
        ]

    def resume(self, cores: Collection[int], stepped: Collection[int]) -> bytes:
        """Returns the report of the next stop."""
        has_stepped = {core: self._machine._debugger().counter(core, 1) for core in stepped}
        self._watch.stepping = set(stepped)
        told_of_sleep, stride = False, _MOMENT
        while True:
            stop, stride = self._run(stride), min(2 * stride, _SLICE)
            halt = self._execution.halt
            if stop == "exit":
                return self._ended("exit", self._machine.exit_status or 0)
            if stop in ("lockup", "lockdown"):
                self.failure = stop
                self.say(str(self._machine.events[-1]))
                return self._stopped(_SIGABRT, cores)
            if stop != "time" and halt and self._matters(halt, cores, has_stepped):
                return self._stopped(_SIGTRAP, cores, self._watched(halt))
            if self._end is not None and self._execution.now >= self._end:
                self.say("The run's time is up.")
                return self._ended("time", 0)
            asleep = stop == "idle" and self._end is None
            if asleep and not told_of_sleep:
                told_of_sleep = True
                self.say("All cores sleep, and only input can wake them.")
            if self._interrupted(asleep):
                self._halt(cores, _MOMENT)
                return self._stopped(_SIGINT, cores)

    def say(self, line: str) -> None:
        """On GDB's console, which listens only while it waits for a stop or a monitor command."""
        self._link.send(b"O" + f"{line}\n".encode(errors="replace").hex().encode())

    def _run(self, time: int) -> Stop:
        if self._end is not None:
            time = max(min(time, self._end - self._execution.now), 0)
        return self._execution.run(time, each_slice=self._each_slice, halting=True)

    def _halt(self, cores: Collection[int], patience: int) -> None:
        self._watch.stepping = set(cores)
        self._run(patience)

    def _interrupted(self, asleep: bool) -> bool:
        while asleep and self._machine._platform.status()["idle"]:
            if self._link.interrupted(_IDLE_WAIT):
                return True
            self._each_slice(b"")
        return self._link.interrupted(0)

    def _matters(
        self, halt: Halt, cores: Collection[int], has_stepped: dict[int, Callable[[Halt], bool]]
    ) -> bool:
        if halt.core not in cores:
            self.say(f"While GDB stepped another core, {self._machine.where(halt.core)} went on.")
            return False
        if halt.core in has_stepped and halt.reason in ("step", "breakpoint"):
            return has_stepped[halt.core](halt)
        return True

    def _watched(self, halt: Halt) -> bytes:
        kinds = {"write": (2, 4), "read": (3, 4)}.get(halt.reason, ())
        for kind, at, length in sorted(self._points):
            if kind in kinds and at <= halt.address < at + length:
                return b"%s:%x;" % (_WATCHES[kind], halt.address)
        return b""

    def _stopped(self, signal: int, cores: Collection[int], detail: bytes = b"") -> bytes:
        self.core = self._execution.core if self._execution.core in cores else min(cores)
        self.report = b"T%02x%sthread:%x;" % (signal, detail, self.core + 1)
        return self.report

    def _ended(self, ending: Ending, status: int) -> bytes:
        self.ending = ending
        return b"W%02x" % (status % 256)
