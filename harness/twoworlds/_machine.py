import gc
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from twoworlds._architecture import CHIPS, M_PROFILE, PHYSICAL_END
from twoworlds._board import Board, load_board
from twoworlds._caches import cache_lines
from twoworlds._core import Platform
from twoworlds._debugger import Debugger, Location, locate
from twoworlds._disassembly import Disassembler, Disassembly
from twoworlds._display import table
from twoworlds._errors import InputError, suggest
from twoworlds._events import Event
from twoworlds._execution import EachSlice, Execution
from twoworlds._execution import Stop as Stop
from twoworlds._explain import Access, Answer, Explainer
from twoworlds._firmware import Firmware
from twoworlds._images import Image, read_image
from twoworlds._memory import Memory
from twoworlds._observe import Observation, Profile, Timing
from twoworlds._owners import Owners
from twoworlds._registers import Registers, World, read_registers
from twoworlds._security_map import Interrupt, Range, address_ranges, interrupts
from twoworlds._statistics import Statistics
from twoworlds._symbols import Located, Symbols
from twoworlds._system import System, build, load_system
from twoworlds._trace import Recording, Trace, Tracer
from twoworlds._trace.names import Names
from twoworlds._units import PICOSECONDS, parse_time

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_LINES = 10


def picoseconds(time: str) -> int:
    try:
        return parse_time(time)
    except ValueError as error:
        raise InputError(f"time: {error}") from None


def _limit(time: str | None) -> int | None:
    return None if time is None else picoseconds(time)


class Machine:
    """A board at power-on, with images in its memories."""

    def __init__(
        self,
        board: Board | str | Path = "musca-a",
        images: Iterable[str | Path] = (),
        *,
        timing: bool = True,
    ) -> None:
        self.board = board if isinstance(board, Board) else load_board(board)
        self._chip = CHIPS[self.board._file.board]
        self._architecture = self._chip.architecture
        self._platform = Platform(self.board._for_platform(), timing)
        self._execution = Execution(self._platform, self._chip.uarts, self.board._file.console)
        self._events: list[Event] = []
        self._images = [read_image(image, self._architecture) for image in images]
        self._symbols = Symbols(
            {image.name: image for image in self._images}, {}, self._platform.read
        )
        self._owners = Owners.of_images(self._images)
        entry = self.board._file.entry(self._images)
        if entry is not None:
            self._platform.set_entry(entry % PHYSICAL_END)
        for image in self._images:
            self._load(image)

    @classmethod
    def from_system(cls, system: System | str | Path, *, timing: bool = True) -> Self:
        """Builds a system's firmware and loads it."""
        system = system if isinstance(system, System) else load_system(system)
        return cls._from_firmware(build(system), system.board, timing=timing)

    @classmethod
    def _from_firmware(cls, firmware: Firmware, board: Board, *, timing: bool = True) -> Self:
        machine = cls(firmware.board or board, [firmware.flash], timing=timing)
        machine._symbols = Symbols(firmware.elf_files, firmware.relocations, machine._platform.read)
        machine._owners = Owners.of_regions(firmware.regions)
        return machine

    def run(
        self,
        time: str | None = None,
        *,
        until: str | None = None,
        each_slice: EachSlice | None = None,
    ) -> Stop:
        """Runs for a simulated `time` such as "10ms", and returns why it stopped.

        It also stops within a millisecond of the console printing `until`, when a guest exits or
        locks up, when the chip locks down, and, without a `time`, when all cores sleep with
        nothing to wake them.
        `each_slice` is called every millisecond with the console's new bytes.
        """
        return self._execution.run(_limit(time), until, each_slice)

    def run_to(
        self,
        target: str | int,
        image: str | None = None,
        *,
        time: str | None = None,
        core: int | None = None,
    ) -> Stop:
        """Until a core is about to execute a symbol or an address: "breakpoint"."""
        found = self._function(target, image) if isinstance(target, str) else target
        return self._debugger().run_to(found, _limit(time), core)

    def run_to_world_switch(self, *, time: str | None = None, core: int | None = None) -> Stop:
        """Until a core's first instruction in the other world: "world switch"."""
        return self._debugger().run_to_world_switch(_limit(time), core)

    def run_to_fault(self, *, time: str | None = None, core: int | None = None) -> Stop:
        """Until the first instruction after a fault, an abort or a silent refusal: "fault"."""
        return self._debugger().run_to_fault(_limit(time), core)

    def step(self, count: int = 1, *, time: str = "100ms", core: int | None = None) -> Stop:
        """Lets a core execute `count` instructions, while all else keeps pace: "step".

        From reset, the first step brings it to its first instruction.
        """
        return self._debugger().step(count, picoseconds(time), self._core(core))

    def where(self, core: int | None = None) -> Location:
        return locate(self._platform, self._architecture, self._symbols, self._core(core))

    def disassemble(
        self,
        start: str | int | None = None,
        image: str | None = None,
        *,
        count: int | None = None,
        core: int | None = None,
    ) -> Disassembly:
        """A whole function, or eight instructions from an address or the core's next one."""
        found = self._function(start, image) if isinstance(start, str) else start
        known = (self._platform, self._architecture, self._symbols)
        return Disassembler(*known, self._core(core))(found, count)

    @property
    def cores(self) -> range:
        """The numbers that a `core` may have."""
        return self._chip.cores

    @property
    def time(self) -> float:
        """Simulated seconds since power-on."""
        return self._execution.now / PICOSECONDS

    @property
    def exit_status(self) -> int | None:
        """What a guest gave to semihosting's exit call."""
        return self._platform.status()["exit_status"]

    @property
    def console(self) -> str:
        """What the console UART and semihosting have printed, up to the last 16 MiB."""
        return self.uart_output(self.board._file.console)

    def uart_output(self, uart: str) -> str:
        return self._execution.output[self._uart(uart)].decode(errors="replace")

    def send(self, text: str | bytes, uart: str | None = None) -> None:
        """Types on a UART: the console, unless another is named."""
        content = text.encode() if isinstance(text, str) else text
        self._platform.send(self._uart(uart or self.board._file.console), content)

    def drive_pins(self, levels: int) -> None:
        """Applies levels to the GPIO pins, one bit each."""
        self._platform.drive_pins(levels % (1 << 64))

    @property
    def events(self) -> list[Event]:
        """The first 10,000 refused accesses, and one for each unmodelled address."""
        self._events += self._explainer.events(len(self._events))
        return self._events

    def why(
        self,
        address: int,
        world: World = "non-secure",
        access: Access = "read",
        *,
        core: int | None = None,
        privileged: bool = True,
    ) -> Answer:
        """What each protection unit would say now to an access at a physical address."""
        return self._explainer.why(address, world, access, self._core(core), privileged)

    def _security_map(self, core: int | None = None) -> tuple[list[Range], list[Interrupt]]:
        core = self._core(core)
        ranges = address_ranges(self._platform, self._explainer, core)
        return ranges, interrupts(self._platform, self.board, core)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self._platform, self.board, self._symbols)

    def statistics(self) -> Statistics:
        return Statistics._of(self._platform)

    def start_profile(self) -> None:
        """Begins to count cycles and stalls by function, from zero."""
        self._observe().restart_profile()

    def profile(self) -> Profile:
        if self._execution.observation is None:
            raise InputError("there is no profile yet; call start_profile() and run")
        return self._execution.observation.profile()

    def trace(self, file: str | Path, *, functions: bool = False, every: str = "100us") -> Trace:
        """Streams what happens from now on to a file for Perfetto. `every` samples the stalls."""
        trace = Trace(file, self._chip.core_names, functions, every)
        self._tracer.add(trace)
        return trace

    def record(self, *, functions: bool = False, every: str = "100us") -> Recording:
        """The same in memory, for `pictures.timeline`."""
        recording = Recording(functions, every)
        self._tracer.add(recording)
        return recording

    def cache_lines(self) -> "pd.DataFrame":
        """A row for each valid line: cache, set, way, address, world, dirty, owner."""
        return cache_lines(self._platform, self._owners)

    def time_calls(self, function: str, image: str | None = None) -> Timing:
        """Each call from now on, from entry to return, with whatever interrupts it."""
        found = self._function(function, image)
        return self._observe().time_calls(found)

    def time_interrupt(
        self, number: int, handler: str, image: str | None = None, *, shared: bool = False
    ) -> Timing:
        """From each time that an interrupt is raised to its handler's first instruction.

        `number` is an IRQ's on the Musca-A, with -1 for SysTick, and a GIC id elsewhere.
        If guests take turns with it, say `shared`: only its last raising then counts.
        """
        found = self._function(handler, image)
        return self._observe().time_interrupt(
            number,
            found,
            per_core=not Names(self.board).is_shared(number),
            per_world=self._architecture is M_PROFILE,
            shared=shared,
        )

    def registers(self, unit: str | None = None, world: World | None = None) -> Registers:
        """Those of a core such as "cpu0", or of a device such as "timer0".

        Those that a core has for each world end in _s and _ns. A `world` gives that bank alone.
        """
        return read_registers(self._platform, self._chip, unit or f"cpu{self._core(None)}", world)

    def address_of(self, symbol: str, image: str | None = None) -> int:
        """Its physical address. `image` is one of a system's partitions, or "hypervisor"."""
        return self._symbols.find(symbol, image).physical

    def variable(self, symbol: str, image: str | None = None) -> bytes:
        """The bytes that it holds now."""
        found = self._symbols.find(symbol, image)
        return self.read(found.physical, found.symbol.size)

    def read(self, address: int, length: int, *, core: int | None = None) -> bytes:
        """Past every filter, without side effects. With a `core`, the address is virtual."""
        return self._memory(core).read(address, length)

    def write(self, address: int, content: bytes, *, core: int | None = None) -> None:
        """To RAM or flash, past every filter. With a `core`, the address is virtual."""
        self._memory(core).write(address, content)

    def __repr__(self) -> str:
        return f"<Machine: {self._title()}>"

    def _repr_html_(self) -> str:
        rows = [(f"cpu{core}", str(self.where(core))) for core in self.cores]
        rows.append(("events", str(len(self.events))))
        rows.append(("console", "\n".join(self.console.splitlines()[-_SHOWN_LINES:])))
        return table(self._title(), rows)

    def _title(self) -> str:
        ended = "" if self.exit_status is None else f", exited with {self.exit_status}"
        return f"{self.board._file.board} at {self.time * 1e3:.6f} ms{ended}"

    def _core(self, core: int | None) -> int:
        """Unless one is named, the one that halted last."""
        return self._execution.core if core is None else self._chip.checked_core(core)

    def _memory(self, core: int | None) -> Memory:
        core = core and self._chip.checked_core(core)
        return Memory(self._platform, core, self._architecture.bits)

    def _debugger(self) -> Debugger:
        return Debugger(self._platform, self._chip, self._symbols, self._execution)

    def _load(self, image: Image) -> None:
        for address, content in image.segments:
            try:
                self.write(address, content)
            except InputError as error:
                raise InputError(f"{image.name}: {error}") from None

    @cached_property
    def _tracer(self) -> Tracer:
        # A tracer and its sinks refer to each other, so only the collector frees a traced machine.
        # Not knowing how big one is, it would let dozens pile up.
        gc.collect()
        known = (Names(self.board), self._symbols, self._owners)
        return Tracer(self._platform, self._observe(), *known, lambda: self.events)

    def _observe(self) -> Observation:
        if self._execution.observation is None:
            self._execution.observation = Observation(self._platform, self._symbols)
        return self._execution.observation

    def _function(self, name: str, image: str | None) -> Located:
        found = self._symbols.find(name, image)
        if found.symbol.code_end is None:
            raise InputError(f"{name!r} is not a function")
        return found

    def _uart(self, name: str) -> str:
        if name not in self._chip.uarts:
            raise InputError(f"unknown UART {name!r}; {suggest(name, self._chip.uarts)}")
        return name
