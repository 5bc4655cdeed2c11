"""What a Musca-A's board file may say."""

from typing import Annotated, Any, Literal

from pydantic import Field

from twoworlds import _board_file as common
from twoworlds._board_file import Address, BoardFile, Cycles, PowerOfTwo, Span
from twoworlds._document import Name, Problems, Table
from twoworlds._limits import MOST_MEMORIES
from twoworlds._units import Frequency, Size

SECURE_ALIAS = 0x1000_0000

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


class Port(common.Port):
    arbitration: Literal["round-robin", "fixed-priority"] = "round-robin"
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


class Device(common.Device):
    base: Annotated[Address, Field(multiple_of=0x1000)]
    size: Annotated[Size, Field(gt=0, le=SECURE_ALIAS, multiple_of=0x1000)] = 0x1000
    aliased: bool = True
    ppc: Annotated[str, Field(pattern=r"^(APB[01]|A[PH]BEXP[0-3])$")] | None = None
    ppc_port: Annotated[int, Field(ge=0, le=15)] = 0

    @property
    def bases(self) -> list[int]:
        has_alias = self.aliased and not self.base & SECURE_ALIAS
        return [self.base, self.base + SECURE_ALIAS] if has_alias else [self.base]

    def parameters(self) -> dict[str, Any]:
        return self.model_dump() | {"aliased": len(self.bases) > 1}


class MuscaFile(BoardFile):
    board: Literal["musca-a"]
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

    def problems(self) -> Problems:
        yield from _check_cores(self)
        yield from common.check_devices(self.devices, self.buses, _MODELLED)
        yield from _check_memories(self)
        yield from _check_address_map(self)

    def parameters(self) -> dict[str, Any]:
        values = common.with_default_ports(super().parameters(), Port())
        values["devices"] = {name: device.parameters() for name, device in self.devices.items()}
        return values

    def for_platform(self) -> dict[str, Any]:
        """To the platform, each MPC is also a device on the bus."""
        values = self.parameters()
        for name, memory in self.memories.items():
            if memory.mpc:
                values["devices"][f"{name}_mpc"] = self.mpc_as_device(memory.mpc).parameters()
        return values

    def listens(self, uart: dict[str, int]) -> bool:
        return common.pl011_listens(uart)

    def mpc_as_device(self, mpc: Mpc) -> Device:
        return Device.model_construct(base=mpc.base, bus=self.devices["privilege_control"].bus)

    def hertz(self, domain: Domain) -> int:
        fast = self.clocks.main // self.clocks.fast_divider
        return fast if domain == "fast" else fast // self.clocks.system_divider

    def core_hertz(self, core: int) -> int:
        return self.hertz((self.cores.cpu0, self.cores.cpu1)[core].clock)


# The devices that have a model, with the number of interrupt lines that it drives.
_MODELLED = {
    "timer0": 1, "timer1": 1, "slow_timer": 1, "dual_timer": 1, "gp_timer": 3, "mhu0": 1, "mhu1": 1,
    "icache": 1, "cpu_identity": 0, "system_information": 0, "system_control": 0, "scc": 0,
    "slow_watchdog": 0, "secure_watchdog": 0, "ns_watchdog": 2, "privilege_control": 2,
    "ns_privilege_control": 0, "uart0": 6, "uart1": 6, "gpio": 17, "qspi_controller": 0,
}  # fmt: skip


def _check_cores(file: MuscaFile) -> Problems:
    if file.pipeline.divide_max < file.pipeline.divide_min:
        yield "pipeline.divide_max", "it is less than divide_min"
    for name, core in file.cores:
        if core.icache.ways * core.icache.line > core.icache.size:
            yield f"cores.{name}.icache", "it is too small for one line in each way"


def _check_memories(file: MuscaFile) -> Problems:
    if len(file.memories) > MOST_MEMORIES:
        yield "memories", f"there are {len(file.memories)}, and the limit is {MOST_MEMORIES}"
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


def _check_address_map(file: MuscaFile) -> Problems:
    spans: list[Span] = [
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
    yield from common.check_overlaps(spans)
