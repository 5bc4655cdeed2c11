"""A machine's console on the user's terminal."""

import os
import select
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from twoworlds._machine import Machine, Stop, picoseconds
from twoworlds._units import PICOSECONDS

if TYPE_CHECKING:
    from twoworlds._gdb import GdbServer

_BYTES_PER_SLICE = 64  # more than any likely baud rate carries
_SHORTEST_WAIT = 0.02  # seconds; the host's time goes on waking up
_CTRL_C, _CTRL_RIGHT_BRACKET, _NO_KEY = b"\x03", b"\x1d", b"\0"


def say(message: str) -> None:
    print(f"twoworlds: {message}", file=sys.stderr)


class Terminal:
    def __init__(self, machine: Machine, explain: bool) -> None:
        self._machine = machine
        self._explain = explain
        self._reported = 0
        self._input = _readable_input()
        self._keyboard = self._input is not None and os.isatty(self._input)
        self._told_how_to_stop = False
        self._end: float | None = None
        self._epoch = monotonic()  # the real time at which a paced machine's time was zero

    def run(self, time: str | None) -> Stop:
        if time is not None:
            self._end = self._machine.time + picoseconds(time) / PICOSECONDS
        with self._raw_keyboard():
            stop = self._machine.run(time, each_slice=self._exchange)
            while stop == "idle" and self._listening() and self._forward_input(None):
                stop = self._machine.run(each_slice=self._exchange)
        return stop

    def debug(self, server: "GdbServer", time: str | None) -> str:
        """The guests run on when the debugger has detached."""
        with self._raw_keyboard():
            ending = server.serve(time, each_slice=self._exchange)
        if ending != "detached":
            return ending
        left = time and f"{max(picoseconds(time) - self._machine._execution.now, 0)}e-3ns"
        return self.run(left)

    @contextmanager
    def _raw_keyboard(self) -> Iterator[None]:
        """Passes keys on as they are typed, and leaves the echo to the guest."""
        if self._input is None or not self._keyboard:
            yield
            return
        descriptor, before = self._input, termios.tcgetattr(self._input)
        mode = termios.tcgetattr(descriptor)
        mode[tty.IFLAG] &= ~(termios.ICRNL | termios.IXON)
        mode[tty.LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN)
        for index, value in {
            termios.VINTR: _CTRL_RIGHT_BRACKET,
            termios.VQUIT: _NO_KEY,
            termios.VSUSP: _NO_KEY,
            termios.VMIN: 1,
            termios.VTIME: 0,
        }.items():
            mode[tty.CC][index] = value
        termios.tcsetattr(descriptor, termios.TCSANOW, mode)
        try:
            yield
        finally:
            termios.tcsetattr(descriptor, termios.TCSADRAIN, before)

    def show(self, printed: bytes) -> None:
        """The console's new bytes, and the new events."""
        if printed:
            sys.stdout.buffer.write(printed)
            sys.stdout.buffer.flush()
        events = self._machine.events
        for event in events[self._reported :]:
            if self._explain:
                say(event.explain())
            elif event.kind != "denied" or event.access == "write-back":
                say(str(event))
        self._reported = len(events)

    def _exchange(self, printed: bytes) -> None:
        self.show(printed)
        if self._input is not None:
            self._forward_input(self._patience())

    def _patience(self) -> float:
        """How long to wait for a key, so that a guest that wants one keeps to real time."""
        now, simulated = monotonic(), self._machine.time
        lead = self._epoch + simulated - now
        if not (self._keyboard or self._end is None) or not self._listening():
            self._epoch = now - simulated
            return 0
        if self._end is not None and self._machine._platform.status()["idle"]:
            return max(self._end - simulated, 0)  # the next slice would be all the rest
        if lead < -_SHORTEST_WAIT:  # a busy spell earns no right to race later
            self._epoch = now - simulated
        return lead if lead >= _SHORTEST_WAIT else 0

    def _forward_input(self, timeout: float | None) -> bool:
        """Returns whether there was any."""
        if self._input is None or not select.select([self._input], [], [], timeout)[0]:
            return False
        typed = os.read(self._input, _BYTES_PER_SLICE)
        if self._keyboard and _CTRL_C in typed:
            self._interrupt()
        if typed:
            self._machine.send(typed)
        else:
            self._input = None
        return bool(typed)

    def _interrupt(self) -> None:
        """Ctrl-C stops the run, unless the guest may have a use for it."""
        if not self._listening():
            raise KeyboardInterrupt
        if not self._told_how_to_stop:
            say("Ctrl-C goes to the guest; Ctrl-] stops the run")
            self._told_how_to_stop = True

    def _listening(self) -> bool:
        """Whether a key would interrupt the guest."""
        board = self._machine.board._file
        return board.listens(self._machine._platform.device_registers(board.console))


def _readable_input() -> int | None:
    try:
        descriptor = sys.stdin.fileno()
        in_background = os.isatty(descriptor) and os.tcgetpgrp(descriptor) != os.getpgrp()
    except (AttributeError, OSError, ValueError):
        return None
    return None if in_background else descriptor
