from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from twoworlds._board import Board, load_board
from twoworlds._core import Platform
from twoworlds._errors import InputError, suggest
from twoworlds._events import Event
from twoworlds._firmware import Firmware
from twoworlds._images import Image, read_image
from twoworlds._observe import Observation, Profile, Timing
from twoworlds._symbols import Located, Symbols
from twoworlds._system import System, build, load_system
from twoworlds._units import PICOSECONDS, parse_time

if TYPE_CHECKING:
    import pandas as pd

_SLICE = PICOSECONDS // 1000  # how often a run looks at its output, and at Ctrl-C
_LONGEST_RUN = 100 * 86400 * PICOSECONDS
_KEPT_OUTPUT = 16 << 20
_UARTS = ("uart0", "uart1")

Stop = Literal["time", "output", "exit", "lockup", "lockdown", "idle"]


def picoseconds(time: str) -> int:
    try:
        return parse_time(time)
    except ValueError as error:
        raise InputError(f"time: {error}") from None


@dataclass(frozen=True)
class Statistics:
    """Where the cycles went since power-on. Stalls are part of their core's cycles."""

    cycles: "pd.DataFrame"  # core, state (a world, or asleep), cycles, instructions, exceptions
    stalls: "pd.DataFrame"  # core, port, target, cause, culprit (a core), cycles
    caches: "pd.DataFrame"  # core, cache, hits, misses, uncached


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
        self._platform = Platform(self.board._for_platform(), timing)
        self._output = {uart: bytearray() for uart in _UARTS}
        self._events: list[Event] = []
        self._images = [read_image(image) for image in images]
        self._symbols = Symbols({image.name: image for image in self._images})
        self._observation: Observation | None = None
        entry = self.board._file.entry(self._images)
        if entry is not None:
            self._platform.set_entry(entry & 0xFFFF_FFFF)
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
        machine._symbols = Symbols(firmware.elf_files, firmware.relocations)
        return machine

    def run(
        self,
        time: str | None = None,
        *,
        until: str | None = None,
        each_slice: Callable[[bytes], None] | None = None,
    ) -> Stop:
        """Runs for a simulated `time` such as "10ms", and returns why it stopped.

        It also stops within a millisecond of the console printing `until`, when a guest exits or
        locks up, when the chip locks down, and, without a `time`, when all cores sleep with
        nothing to wake them.
        `each_slice` is called every millisecond with the console's new bytes.
        """
        return self._run(None if time is None else picoseconds(time), until, each_slice)

    def _run(
        self,
        time: int | None,
        until: str | None = None,
        each_slice: Callable[[bytes], None] | None = None,
    ) -> Stop:
        length = _LONGEST_RUN if time is None else time
        status = self._platform.status()
        end = min(status["time"] + length, _LONGEST_RUN)
        wanted, recent = (until or "").encode(), b""
        while status["exit_status"] is None and status["time"] < end:
            stride = end if status["idle"] and time else (status["time"] // _SLICE + 1) * _SLICE
            self._platform.run_until(min(stride, end))
            printed = self._collect_output()
            if self._observation:
                self._observation.deliver()
            if each_slice:
                each_slice(printed)  # which may send input, and so end an idle spell
            status = self._platform.status()
            recent = recent[-len(wanted) :] + printed
            if status["locked_down"]:
                return "lockdown"
            if status["locked_up"]:
                return "lockup"
            if wanted and wanted in recent:
                return "output"
            if status["idle"] and time is None and status["exit_status"] is None:
                return "idle"
        return "time" if status["exit_status"] is None else "exit"

    @property
    def time(self) -> float:
        """Simulated seconds since power-on."""
        return self._platform.status()["time"] / PICOSECONDS

    @property
    def exit_status(self) -> int | None:
        """What a guest gave to semihosting's exit call."""
        return self._platform.status()["exit_status"]

    @property
    def console(self) -> str:
        """What the console UART and semihosting have printed, up to the last 16 MiB."""
        return self.uart_output(self.board._file.console)

    def uart_output(self, uart: str) -> str:
        return self._output[self._uart(uart)].decode(errors="replace")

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
        for fields in self._platform.events(len(self._events)):
            fields["time"] /= PICOSECONDS
            found = self._symbols.function_at(fields["pc"], fields["secure"])
            function = found.name if found and not fields["actor"] else None
            self._events.append(Event(**fields, function=function))
        return self._events

    def statistics(self) -> Statistics:
        import pandas as pd

        return Statistics(
            pd.DataFrame(
                self._platform.usage(),
                columns=["core", "state", "cycles", "instructions", "exceptions"],
            ),
            pd.DataFrame(
                self._platform.stalls(),
                columns=["core", "port", "target", "cause", "culprit", "cycles"],
            ),
            pd.DataFrame(
                self._platform.cache_counts(),
                columns=["core", "cache", "hits", "misses", "uncached"],
            ),
        )

    def start_profile(self) -> None:
        """Begins to count cycles and stalls by function, from zero."""
        self._observe().restart_profile()

    def profile(self) -> Profile:
        if self._observation is None:
            raise InputError("there is no profile yet; call start_profile() and run")
        return self._observation.profile()

    def time_calls(self, function: str, image: str | None = None) -> Timing:
        """Each call from now on, from entry to return, with whatever interrupts it."""
        found = self._function(function, image)
        return self._observe().time_calls(found)

    def time_interrupt(self, number: int, handler: str, image: str | None = None) -> Timing:
        """From each time that an interrupt is raised to its handler's first instruction.

        `number` is an IRQ's on the Musca-A, with -1 for SysTick, and a GIC id on the Zynq.
        """
        found = self._function(handler, image)
        per_core = self.board._file.board == "musca-a"
        return self._observe().time_interrupt(number, found, per_core=per_core)

    def registers(self, unit: str = "cpu0") -> dict[str, int]:
        """Those of a core, with both worlds' banks, or of a device such as "timer0"."""
        cores = {"cpu0": 0, "cpu1": 1}
        if unit in cores:
            return self._platform.core_registers(cores[unit])
        devices = self._platform.devices()
        if unit not in devices:
            raise InputError(
                f"unknown core or device {unit!r}; {suggest(unit, [*cores, *devices])}"
            )
        return self._platform.device_registers(unit)

    def address_of(self, symbol: str, image: str | None = None) -> int:
        """Its physical address. `image` is one of a system's partitions, or "hypervisor"."""
        return self._symbols.find(symbol, image).physical

    def variable(self, symbol: str, image: str | None = None) -> bytes:
        """The bytes that it holds now."""
        found = self._symbols.find(symbol, image)
        return self.read(found.physical, found.symbol.size)

    def read(self, address: int, length: int) -> bytes:
        """Reads past every security filter, without side effects."""
        content = (
            self._platform.read(address, length)
            if 0 <= address < 1 << 32 and 0 <= length <= (1 << 32) - address
            else None
        )
        if content is None:
            raise InputError(f"the board cannot read {length} bytes at {address:#010x}")
        return content

    def write(self, address: int, content: bytes) -> None:
        """Writes to RAM or flash past every security filter."""
        fits = 0 <= address < 1 << 32 and address + len(content) <= 1 << 32
        if not fits or not self._platform.write(address, content):
            raise InputError(f"the board has no memory for {len(content)} bytes at {address:#010x}")

    def _load(self, image: Image) -> None:
        for address, content in image.segments:
            try:
                self.write(address, content)
            except InputError as error:
                raise InputError(f"{image.name}: {error}") from None

    def _observe(self) -> Observation:
        if self._observation is None:
            self._observation = Observation(self._platform, self._symbols)
        return self._observation

    def _function(self, name: str, image: str | None) -> Located:
        found = self._symbols.find(name, image)
        if found.symbol.code_end is None:
            raise InputError(f"{name!r} is not a function")
        return found

    def _uart(self, name: str) -> str:
        if name not in _UARTS:
            raise InputError(f"unknown UART {name!r}; {suggest(name, _UARTS)}")
        return name

    def _collect_output(self) -> bytes:
        """Returns the console's share."""
        printed = {uart: self._platform.take_output(uart) for uart in _UARTS}
        for uart, kept in self._output.items():
            kept += printed[uart]
            del kept[:-_KEPT_OUTPUT]
        return printed[self.board._file.console]
