"""What a board file may say."""

from itertools import combinations
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from twoworlds._document import Name, Problems, Table
from twoworlds._errors import suggest
from twoworlds._units import Frequency, Size

SECURE_ALIAS = 0x1000_0000


def _power_of_two(value: int) -> int:
    if value & (value - 1):
        raise ValueError(f"{value} is not a power of two")
    return value


PowerOfTwo = AfterValidator(_power_of_two)
Address = Annotated[Size, Field(lt=1 << 32)]
Cycles = Annotated[int, Field(ge=0, le=10_000)]
Steps = Annotated[int, Field(ge=1, le=100)]
BranchCycles = Annotated[int, Field(ge=2, le=100)]
Domain = Literal["system", "fast"]


class Clocks(Table):
    main: Annotated[Frequency, Field(ge=100_000, le=2 * 10**9)]
    fast_divider: Annotated[int, Field(ge=1, le=32)]
    system_divider: Annotated[int, Field(ge=1, le=32)]
    slow: Annotated[Frequency, Field(ge=1, le=10**9)]


class M33(Table):
    cpuid: Address
    irqs: Annotated[int, Field(ge=77, le=96)]
    priority_bits: Annotated[int, Field(ge=3, le=8)]
    sau_regions: Literal[0, 4, 8]
    mpu_regions: Literal[0, 4, 8, 12, 16]


class Pipeline(Table):
    prefetch_words: Annotated[int, Field(ge=1, le=6)]
    branch: BranchCycles
    direct_branch: BranchCycles
    load_branch: BranchCycles
    code_bus_data: Cycles
    divide_min: Steps
    divide_max: Steps
    float_divide: Steps
    float_accumulate: Steps
    special_register: Steps
    exception_entry: Annotated[int, Field(ge=11, le=100)]
    tail_chain: Annotated[int, Field(ge=3, le=100)]


class Cache(Table):
    size: Annotated[Size, Field(ge=4, le=1 << 20), PowerOfTwo]
    ways: Annotated[int, Field(ge=1, le=16), PowerOfTwo]
    line: Annotated[Size, Field(ge=4, le=256), PowerOfTwo]
    clock: Domain


class Core(Table):
    clock: Domain
    fpu: bool
    dsp: bool
    icache: Cache


class Cores(Table):
    cpu0: Core
    cpu1: Core


class Bridge(Table):
    cycles: Cycles
    interrupt_cycles: Cycles


class Port(Table):
    arbitration: Literal["round-robin", "fixed-priority"] = "round-robin"
    handover_cycles: Cycles = 0
    held_across_bridge: bool = True


class Mpc(Table):
    base: Address
    block: Annotated[Size, Field(ge=32), PowerOfTwo]
    status_bit: Annotated[int, Field(ge=0, le=31)]


class Memory(Table):
    kind: Literal["ram", "flash"] = "ram"
    base: Address
    size: Annotated[Size, Field(ge=1024, le=SECURE_ALIAS, multiple_of=1024)]
    window: Annotated[Size, Field(ge=1024), PowerOfTwo] | None = None
    port: Name
    clock: Domain = "system"
    wait_states: Cycles = 0
    seek_cycles: Cycles = 0
    mpc: Mpc | None = None

    @property
    def mapped_size(self) -> int:
        return self.window or self.size


class Bus(Table):
    port: Name
    wait_states: Cycles


class Device(Table):
    base: Annotated[Address, Field(multiple_of=0x1000)]
    size: Annotated[Size, Field(gt=0, le=SECURE_ALIAS, multiple_of=0x1000)] = 0x1000
    bus: Name
    aliased: bool = True
    ppc: Annotated[str, Field(pattern=r"^(APB[01]|A[PH]BEXP[0-3])$")] | None = None
    ppc_port: Annotated[int, Field(ge=0, le=15)] = 0
    irqs: list[Annotated[int, Field(ge=0, lt=96)]] = []

    @property
    def bases(self) -> list[int]:
        has_alias = self.aliased and not self.base & SECURE_ALIAS
        return [self.base, self.base + SECURE_ALIAS] if has_alias else [self.base]


class BoardFile(Table):
    board: Literal["musca-a"]
    console: Literal["uart0", "uart1"]
    boot_vector: Annotated[Address, Field(multiple_of=128)]
    uart_fifo: Annotated[int, Field(ge=1, le=256)]
    clocks: Clocks
    m33: M33
    pipeline: Pipeline
    cores: Cores
    bridge: Bridge
    ports: dict[Name, Port] = {}
    memories: dict[Name, Memory]
    buses: dict[Name, Bus]
    devices: dict[Name, Device]
    fitted: dict[str, Annotated[list[int], Field(min_length=2, max_length=2)]] = {}
    assumed: dict[str, str] = {}
    sourced: dict[str, str] = {}

    def mpc_as_device(self, mpc: Mpc) -> Device:
        return Device.model_construct(base=mpc.base, bus=self.devices["privilege_control"].bus)

    def hertz(self, domain: Domain) -> int:
        fast = self.clocks.main // self.clocks.fast_divider
        return fast if domain == "fast" else fast // self.clocks.system_divider

    def core_hertz(self, core: int) -> int:
        return self.hertz((self.cores.cpu0, self.cores.cpu1)[core].clock)


def problems(file: BoardFile) -> Problems:
    for check in (_check_cores, _check_devices, _check_memories, _check_address_map):
        yield from check(file)


# The devices that have a model, with the number of interrupt lines that it drives.
_MODELLED = {
    "timer0": 1, "timer1": 1, "slow_timer": 1, "dual_timer": 1, "gp_timer": 3, "mhu0": 1, "mhu1": 1,
    "icache": 1, "cpu_identity": 0, "system_information": 0, "system_control": 0, "scc": 0,
    "slow_watchdog": 0, "secure_watchdog": 0, "ns_watchdog": 2, "privilege_control": 2,
    "ns_privilege_control": 0, "uart0": 6, "uart1": 6, "gpio": 17, "qspi_controller": 0,
}  # fmt: skip


def _check_cores(file: BoardFile) -> Problems:
    if file.pipeline.divide_max < file.pipeline.divide_min:
        yield "pipeline.divide_max", "it is less than divide_min"
    for name, core in file.cores:
        if core.icache.ways * core.icache.line > core.icache.size:
            yield f"cores.{name}.icache", "it is too small for one line in each way"


def _check_devices(file: BoardFile) -> Problems:
    for name, lines in _MODELLED.items():
        if name not in file.devices:
            yield f"devices.{name}", "the board needs this device"
        elif len(file.devices[name].irqs) < lines:
            yield f"devices.{name}.irqs", f"this device has {lines} interrupt lines"
    drivers: dict[int, str] = {}
    for name, device in file.devices.items():
        if device.bus not in file.buses:
            yield f"devices.{name}.bus", f"unknown bus; {suggest(device.bus, file.buses)}"
        for irq in device.irqs:
            if irq in drivers:
                yield f"devices.{name}.irqs", f"line {irq} is already driven by {drivers[irq]}"
            drivers[irq] = name


def _check_memories(file: BoardFile) -> Problems:
    if sum(memory.kind == "flash" for memory in file.memories.values()) != 1:
        yield "memories", "the board has one flash controller, so exactly one memory is flash"
    status_bits: dict[int, str] = {}
    for name, memory in file.memories.items():
        place = f"memories.{name}"
        if name in file.devices or name in file.buses:
            yield place, "a device or bus has this name too"
        if (memory.kind == "flash") != (memory.window is not None):
            yield f"{place}.window", "flash, and only flash, has a window"
        if memory.kind == "flash" and (
            memory.size.bit_count() != 1 or memory.size < memory.mapped_size
        ):
            yield f"{place}.size", "flash is a power of two in size, and no smaller than its window"
        last = memory.base + memory.size - 1
        if (
            memory.base % 1024
            or memory.base >> 28 not in (0, 2, 6, 8)
            or (memory.base ^ last) >> 28
        ):
            yield (
                f"{place}.base",
                "a memory is aligned to 1 KiB, and lies within 0x0..., 0x2..., 0x6... or 0x8...",
            )
        if memory.mpc and (
            memory.mapped_size % memory.mpc.block or memory.base % min(memory.mpc.block, 1024)
        ):
            yield f"{place}.mpc.block", "the memory is not a whole number of blocks"
        if memory.mpc and status_bits.setdefault(memory.mpc.status_bit, name) != name:
            yield f"{place}.mpc.status_bit", f"{status_bits[memory.mpc.status_bit]} has this bit"


def _check_address_map(file: BoardFile) -> Problems:
    spans = [
        (f"devices.{name}.base", base, device.size)
        for name, device in file.devices.items()
        for base in device.bases
    ]
    for name, memory in file.memories.items():
        spans.append((f"memories.{name}.base", memory.base, memory.size))
        spans.append((f"memories.{name}.base", memory.base + SECURE_ALIAS, memory.size))
        for base in file.mpc_as_device(memory.mpc).bases if memory.mpc else []:
            spans.append((f"memories.{name}.mpc.base", base, 0x1000))
    for place, base, size in spans:
        if base + size > 0xE000_0000:
            yield place, "addresses from 0xE000_0000 belong to the cores"
    for (other, first, size), (place, base, length) in combinations(spans, 2):
        if base < first + size and first < base + length:
            yield place, f"it overlaps {other.removesuffix('.base')} at {max(base, first):#010x}"
