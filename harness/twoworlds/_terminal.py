"""A machine's console on the user's terminal."""

import os
import select
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager

from twoworlds._machine import Machine

_BYTES_PER_SLICE = 64  # more than any likely baud rate carries


class Terminal:
    def __init__(self, machine: Machine, explain: bool) -> None:
        self._machine = machine
        self._explain = explain
        self._reported = 0
        self._input = _readable_input()

    @contextmanager
    def attached(self) -> Iterator[None]:
        """Passes keys on as they are typed, and leaves the echo to the guest."""
        if self._input is None or not os.isatty(self._input):
            yield
            return
        descriptor, before = self._input, termios.tcgetattr(self._input)
        tty.setcbreak(descriptor)
        try:
            yield
        finally:
            termios.tcsetattr(descriptor, termios.TCSADRAIN, before)

    def exchange(self, printed: bytes) -> None:
        if printed:
            sys.stdout.buffer.write(printed)
            sys.stdout.buffer.flush()
        events = self._machine.events
        for event in events[self._reported :]:
            if self._explain or event.kind != "denied":
                print(f"twoworlds: {event}", file=sys.stderr)
        self._reported = len(events)
        self.forward_input(wait=False)

    def forward_input(self, *, wait: bool) -> bool:
        """Returns whether there was any."""
        if self._input is None or not select.select([self._input], [], [], None if wait else 0)[0]:
            return False
        typed = os.read(self._input, _BYTES_PER_SLICE)
        if typed:
            self._machine.send(typed)
        else:
            self._input = None
        return bool(typed)

    def awaits_input(self) -> bool:
        """Whether a key could wake a board whose cores all sleep."""
        receive_interrupts = 0x50
        uart = self._machine.registers(self._machine.board._file.console)
        return bool(uart["IMSC"] & receive_interrupts) and not uart["FR"] & 0x40


def _readable_input() -> int | None:
    try:
        descriptor = sys.stdin.fileno()
        in_background = os.isatty(descriptor) and os.tcgetpgrp(descriptor) != os.getpgrp()
    except (AttributeError, OSError, ValueError):
        return None
    return None if in_background else descriptor
