"""What a Juno's board file may say."""

import re
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from twoworlds import _board_file as common
from twoworlds._board_a53 import A53, L1, L2, Pipeline, Predictor, Tlb
from twoworlds._board_file import Address, BoardFile, Cycles, Port, PowerOfTwo, hexadecimal
from twoworlds._document import NAME, Name, Problems, Table
from twoworlds._errors import InputError
from twoworlds._images import Image
from twoworlds._limits import MOST_MEMORIES
from twoworlds._units import PICOSECONDS, Frequency, Size, Time

_PAGE = 0x1000
_SHARED_IDS = range(32, 224)

Word = Annotated[int, Field(ge=0, lt=1 << 32)]
Base = Annotated[Address, Field(multiple_of=_PAGE)]
Pages = Annotated[Size, Field(gt=0, le=2 << 30, multiple_of=_PAGE)]
FastClock = Annotated[Frequency, Field(ge=10**6, le=2 * 10**9)]
SlowClock = Annotated[Frequency, Field(ge=10**3, le=10**8)]
Delay = Annotated[Time, Field(le=10 * PICOSECONDS)]


class Fuses(Table):
    root_key_hash: Annotated[str, hexadecimal(64)]
    unique_key: Annotated[str, hexadecimal(32)]
    trusted_counter: Word
    non_trusted_counter: Word


class Trng(Table):
    seed: Word


class Scp(Table):
    answer_time: Delay


class Clocks(Table):
    cpu: FastClock
    counter: Annotated[Frequency, Field(ge=10**6, le=10**9)]
    uart: SlowClock
    board_uart: SlowClock
    watchdog: SlowClock
    trusted_watchdog: SlowClock


class Bus(Table):
    port: Name
    clock: FastClock
    words_at_once: Annotated[int, Field(ge=1, le=64), PowerOfTwo] = 1
    cycles: Annotated[Cycles, Field(ge=1)]
    latency_cycles: Cycles = 0


class Bank(Bus):
    base: Base
    size: Pages
    guard: Literal["secure"] | None = None


class Dram(Bank):
    row: Annotated[Size, Field(ge=64, le=1 << 20), PowerOfTwo]
    row_cycles: Cycles


class Flash(Bank):
    size: Annotated[Size, Field(ge=256 << 10, le=256 << 20), PowerOfTwo]
    program_time: Delay
    erase_time: Delay


class Memories(Table):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Bank] = Field(init=False)

    dram: Dram
    trusted_sram: Bank
    sram: Bank
    flash: Flash
    secure_flash: Flash

    @property
    def by_name(self) -> dict[str, Bank]:
        """The board's own, and those that the file adds."""
        return dict(self)


class Device(common.Device):
    base: Base
    size: Pages = _PAGE
    irqs: list[int] = []
    guard: Literal["secure", "uart1"] | None = None


class JunoFile(BoardFile):
    board: Literal["juno"]
    reset_vector: Annotated[Address, Field(multiple_of=4)]
    fuses: Fuses
    trng: Trng
    scp: Scp
    clocks: Clocks
    a53: A53
    pipeline: Pipeline
    predictor: Predictor
    tlb: Tlb
    l1: L1
    l2: L2
    ports: dict[Name, Port] = {}
    memories: Memories
    buses: dict[Name, Bus]
    devices: dict[Name, Device]

    def problems(self) -> Problems:
        yield from self.tlb.problems()
        yield from self.l1.problems()
        yield from common.check_devices(self.devices, self.buses, _MODELLED)
        for name, device in self.devices.items():
            if _TAKEN.fullmatch(name):
                yield f"devices.{name}", "another part of the board has this name"
            if not all(irq in _SHARED_IDS for irq in device.irqs):
                yield f"devices.{name}.irqs", "its interrupts are shared, with ids from 32 to 223"
        yield from self._check_memories()
        yield from self._check_addresses()

    def parameters(self) -> dict[str, Any]:
        return common.with_default_ports(super().parameters(), Port())

    def entry(self, images: list[Image]) -> int | None:
        super().entry(images)
        flash = self.memories.flash
        for image in images:
            # A raw image in the boot flash is only its contents.
            if image.entry is not None and (
                image.elf or not 0 <= image.entry - flash.base < flash.size
            ):
                return _instruction_address(image.name, image.entry)
            if any(0 <= self.reset_vector - at < len(data) for at, data in image.segments):
                return None
        if images:
            raise InputError(
                f"{images[0].name}: it has no entry, "
                f"and no image covers the reset vector at {self.reset_vector:#010x}"
            )
        return None

    def listens(self, uart: dict[str, int]) -> bool:
        return common.pl011_listens(uart)

    def _check_memories(self) -> Problems:
        added = self.memories.model_extra or {}
        if len(added) > MOST_MEMORIES:
            yield "memories", f"it adds {len(added)} banks, and the limit is {MOST_MEMORIES}"
        for name in self.memories.by_name:
            place = f"memories.{name}"
            if not re.fullmatch(NAME, name):
                yield place, common.NAME_RULE
            if name in self.devices or name in self.buses or _TAKEN.fullmatch(name):
                yield place, "another part of the board has this name"

    def _check_addresses(self) -> Problems:
        spans = [(f"devices.{n}.base", d.base, d.size) for n, d in self.devices.items()]
        spans += [(f"memories.{n}.base", m.base, m.size) for n, m in self.memories.by_name.items()]
        for place, base, size in spans:
            if base + size > 1 << 32:
                yield place, "it ends beyond 4 GiB, where the model's physical addresses do"
        yield from common.check_overlaps(spans)


def _instruction_address(image: str, entry: int) -> int:
    if entry % 4 or entry >= 1 << 32:
        raise InputError(
            f"{image}: its entry, {entry:#x}, is not the physical address of an AArch64 instruction"
        )
    return entry


# The devices that the board wires up, with the number of interrupt lines of each.
_MODELLED = {
    "board_registers": 0, "sp810": 0, "uart0": 1, "uart1": 1, "uart2": 0, "uart3": 0, "rtc": 1,
    "watchdog": 1, "trusted_watchdog": 1, "dual_timer0": 1, "dual_timer1": 0, "css_nic": 0,
    "soc_nic": 0, "ssc": 0, "cci": 0, "dma_mmu": 0, "pcie_control": 0, "tzc": 1, "mhu": 3,
    "counter_control": 0, "counter_read": 0, "timer_control": 0, "timer_frame0": 1,
    "timer_frame1": 1, "gic": 0, "gic_cpu": 0, "gic_virtual_control": 0, "gic_virtual_cpu": 0,
    "trng": 0, "nv_counters": 0, "keys": 0, "coresight": 4,
}  # fmt: skip
_TAKEN = re.compile(r"cluster|matrix|lockstep|power|cpu[0-3]|wire\d+|\w+_guard")
