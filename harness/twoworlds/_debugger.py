"""Running until a core halts. It waits before an instruction, and loses no cycle by that."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from twoworlds._architecture import Architecture, Chip, mode_in_words
from twoworlds._core import Halt, Platform
from twoworlds._errors import InputError
from twoworlds._execution import Execution, Stop
from twoworlds._symbols import Located, Symbols


@dataclass(frozen=True, repr=False)
class Location:
    """The instruction that a core will execute next."""

    core: int
    world: str  # "secure" or "non-secure"
    mode: str  # such as "Thread", "Handler", "Supervisor", "Monitor" or "EL1"
    pc: int
    function: str | None
    image: str | None

    def __repr__(self) -> str:
        function = f" in {self.function}" if self.function else ""
        state = f"{self.world.capitalize()}, {mode_in_words(self.mode)}"
        return f"CPU{self.core} ({state}) at {self.pc:#010x}{function}"


def locate(platform: Platform, architecture: Architecture, symbols: Symbols, core: int) -> Location:
    values = platform.core_registers(core)
    pc, secure = values["pc"], bool(values["secure"])
    mode = architecture.mode(values)
    found = symbols.function_running(pc, secure, platform.physical(core, pc))
    names = (found.name, found.image) if found else (None, None)
    return Location(core, "secure" if secure else "non-secure", mode, pc, *names)


class Debugger:
    """`time` is a limit in picoseconds. Without a `core`, any will do."""

    def __init__(
        self, platform: Platform, chip: Chip, symbols: Symbols, execution: Execution
    ) -> None:
        self._chip = chip
        self._platform = platform
        self._symbols = symbols
        self._execution = execution

    def run_to(self, target: Located | int, time: int | None, core: int | None) -> Stop:
        if isinstance(target, Located):
            address = target.symbol.address
            return self._run(time, core, lambda h: self._is_in(target, h), breakpoints={address})
        architecture = self._chip.architecture
        if not architecture.is_address(target):
            raise InputError(f"{target:#x} is not a {architecture.bits}-bit address")
        return self._run(time, core, breakpoints={target & ~1})

    def run_to_world_switch(self, time: int | None, core: int | None) -> Stop:
        return self._run(time, core, halt_on_world_switch=True)

    def run_to_fault(self, time: int | None, core: int | None) -> Stop:
        return self._run(time, core, halt_on_fault=True)

    def step(self, count: int, time: int, core: int) -> Stop:
        if count < 1:
            raise InputError(f"cannot step {count} instructions")
        return self._run(time, core, self.counter(core, count), stepping={core})

    def counter(self, core: int, count: int) -> Callable[[Halt], bool]:
        """Says of each halt of a stepping core whether it has executed `count` instructions."""
        last = self._execution.halt
        halted = last is not None and last.core == core
        # A core that did not halt may have yet to begin the instruction that it shows.
        shown = None if halted else self._platform.core_registers(core)["pc"]

        def done(halt: Halt) -> bool:
            nonlocal count, shown
            count, shown = count - (halt.address != shown), None
            return count <= 0

        return done

    @contextmanager
    def watching(self, **wishes: object) -> Iterator[None]:
        """Sets fields of the platform's Watch for a while."""
        watch = self._platform.watch
        before = {name: getattr(watch, name) for name in wishes}
        try:
            for name, wish in wishes.items():
                setattr(watch, name, wish)
            yield
        finally:
            for name, value in before.items():
                setattr(watch, name, value)

    def _run(
        self,
        time: int | None,
        core: int | None,
        wanted: Callable[[Halt], bool] = lambda _: True,
        **wishes: object,
    ) -> Stop:
        execution = self._execution
        cores = self._chip.cores if core is None else [self._chip.checked_core(core)]
        end = None if time is None else execution.now + time
        with self.watching(**wishes):
            while True:
                left = None if end is None else max(end - execution.now, 0)
                stop = execution.run(left, halting=True)
                halt = execution.halt
                if halt is None or stop in ("time", "exit", "lockup", "lockdown"):
                    return stop
                if halt.core in cores and wanted(halt):
                    return stop

    def _is_in(self, function: Located, halt: Halt) -> bool:
        secure = bool(self._platform.core_registers(halt.core)["secure"])
        physical = self._platform.physical(halt.core, halt.address)
        return self._symbols.is_entry(function, halt.address, secure, physical)
