"""Running a board in slices, between which its output is collected and Ctrl-C is heard."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from twoworlds._core import Halt, Platform
from twoworlds._observe import Observation
from twoworlds._units import PICOSECONDS

_SLICE = PICOSECONDS // 1000
_LONGEST_RUN = 100 * 86400 * PICOSECONDS
_KEPT_OUTPUT = 16 << 20

Halted = Literal["breakpoint", "watchpoint", "step", "world switch", "fault"]
Stop = Literal["time", "output", "exit", "lockup", "lockdown", "idle"] | Halted
EachSlice = Callable[[bytes], None]

_HALTS: dict[str, Halted] = {
    "breakpoint": "breakpoint",
    "read": "watchpoint",
    "write": "watchpoint",
    "step": "step",
    "world": "world switch",
    "fault": "fault",
}


class Execution:
    def __init__(self, platform: Platform, uarts: tuple[str, ...], console: str) -> None:
        self.output = {uart: bytearray() for uart in uarts}
        self.observation: Observation | None = None
        self.core = 0  # the one that halted last
        self._platform = platform
        self._watch = platform.watch
        self._console = console
        self._halting = False
        self._ctrl_c = _CtrlC()

    @property
    def now(self) -> int:
        return self._platform.status()["time"]

    @property
    def halt(self) -> Halt | None:
        return self._watch.halt

    def run(
        self,
        time: int | None,
        until: str | None = None,
        each_slice: EachSlice | None = None,
        *,
        halting: bool = False,
    ) -> Stop:
        """With `halting` the cores are slower, and obey the platform's Watch."""
        if self.observation is None and halting != self._halting:
            self._platform.set_observing(halting)
        self._halting = halting
        with self._ctrl_c.handled():
            return self._run(time, until, each_slice, halting)

    def _run(
        self, time: int | None, until: str | None, each_slice: EachSlice | None, halting: bool
    ) -> Stop:
        status = self._platform.status()
        end = min(status["time"] + (_LONGEST_RUN if time is None else time), _LONGEST_RUN)
        wanted, recent = (until or "").encode(), b""
        while status["exit_status"] is None and status["time"] < end:
            skip = status["idle"] and time and not halting
            printed = self._slice(end if skip else min(end, self._next_slice(status["time"])))
            if each_slice:
                each_slice(printed)  # which may send input, and so end an idle spell
            status = self._platform.status()
            recent = recent[-len(wanted) :] + printed
            if status["locked_down"]:
                return "lockdown"
            if status["locked_up"]:
                return "lockup"
            if halting and self.halt:
                return _HALTS[self.halt.reason]
            if wanted and wanted in recent:
                return "output"
            if status["idle"] and (time is None or halting) and status["exit_status"] is None:
                return "idle"
        return "time" if status["exit_status"] is None else "exit"

    def _slice(self, end: int) -> bytes:
        """Returns what the console printed."""
        with self._ctrl_c:  # so that nothing taken from the platform is lost
            self._platform.run_until(end)
            printed = {uart: self._platform.take_output(uart) for uart in self.output}
            for uart, kept in self.output.items():
                kept += printed[uart]
                del kept[:-_KEPT_OUTPUT]
            if self.observation:
                self.observation.deliver()
            if self.halt:
                self.core = self.halt.core
        return printed[self._console]

    def _next_slice(self, time: int) -> int:
        length = min(_SLICE, (self.observation and self.observation.longest_slice) or _SLICE)
        return (time // length + 1) * length


class _CtrlC:
    """Inside a `with` of this, Ctrl-C is put off until the end of the block."""

    def __init__(self) -> None:
        self._putting_off = self._heard = False

    @contextmanager
    def handled(self) -> Iterator[None]:
        """Once for a run: changing the handler costs as much as a short slice."""
        in_main = threading.current_thread() is threading.main_thread()
        if not in_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        try:
            signal.signal(signal.SIGINT, self._hear)
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def _hear(self, *_: object) -> None:
        if not self._putting_off:
            raise KeyboardInterrupt
        self._heard = True

    def __enter__(self) -> None:
        self._heard, self._putting_off = False, True

    def __exit__(self, *_: object) -> None:
        self._putting_off = False
        if self._heard:
            raise KeyboardInterrupt
