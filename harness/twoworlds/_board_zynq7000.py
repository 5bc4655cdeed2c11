"""What a Zynq-7000's board file may say."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from twoworlds import _board_file as common
from twoworlds._board_a9 import A9, L1, L2, Pipeline, Predictor, Tlb
from twoworlds._board_file import Address, BoardFile, Cycles, PowerOfTwo
from twoworlds._board_peer import Peer
from twoworlds._boot_image import FLASH_BASE, FLASH_WINDOW
from twoworlds._document import NAME, Name, Problems, Table
from twoworlds._errors import InputError
from twoworlds._images import Image
from twoworlds._limits import MOST_MEMORIES
from twoworlds._units import Frequency, Size, parse_frequency

_DDR_WINDOW = 0x4000_0000
_FIRST_DEVICE = 0xE000_0000
_FPGA_WINDOWS = ("fpga0", "fpga1")
_FASTEST_CLOCK = 2 * 10**9
_PAGE = 0x1000
_CHIP_CLOCKS = ("cpu", "cpu_3x2x", "cpu_2x", "cpu_1x", "ddr")


def _clock(value: object) -> str | int:
    """One of the chip's by its name, or one of its own in hertz."""
    if value in _CHIP_CLOCKS:
        return str(value)
    try:
        hertz = parse_frequency(value)
    except ValueError as error:
        raise ValueError(f"{error}, nor one of {', '.join(map(repr, _CHIP_CLOCKS))}") from None
    if not 10**6 <= hertz <= _FASTEST_CLOCK:
        raise ValueError("it must be from 1 MHz to 2 GHz")
    return hertz


Secret = Annotated[str, common.hexadecimal(64)]
Multiplier = Annotated[int, Field(ge=1, le=127)]
Divisor = Annotated[int, Field(ge=1, le=63)]
Guard = Literal[
    "secure", "can0", "can1", "qspi", "gpio", "i2c0", "i2c1", "uart0", "uart1", "spi0", "spi1",
    "smc", "gem0", "gem1", "usb0", "usb1", "sdio0", "sdio1", "smc_memory", "gp0", "gp1", "ttc1",
]  # fmt: skip


class Boot(Table):
    mode: Literal["jtag", "qspi", "nor", "nand", "sd"]
    rsa_required: bool
    secure_boot_only: bool
    ppk_hash: Secret
    efuse_key: Secret
    battery_key: Secret


class Clocks(Table):
    crystal: Annotated[Frequency, Field(ge=10**6, le=10**8)]
    arm_multiplier: Multiplier
    cpu_divisor: Divisor
    ddr_multiplier: Multiplier
    ddr_divisor: Divisor
    io_multiplier: Multiplier
    uart_divisor: Divisor
    qspi_divisor: Divisor
    pcap_divisor: Divisor

    def hertz(self) -> dict[str, int]:
        """As an FSBL leaves them. DDR's counts data beats."""
        io = self.crystal * self.io_multiplier
        return {
            "cpu": self.crystal * self.arm_multiplier // self.cpu_divisor,
            "ddr": 2 * self.crystal * self.ddr_multiplier // self.ddr_divisor,
            "uart": io // self.uart_divisor,
            "qspi": io // self.qspi_divisor,
            "pcap": io // self.pcap_divisor,
        }


class Port(common.Port):
    arbitration: Literal["arrival", "round-robin", "fixed-priority"] = "arrival"


class Bus(Table):
    port: Name
    clock: Annotated[str | int, BeforeValidator(_clock)]
    words_at_once: Annotated[int, Field(ge=1, le=64), PowerOfTwo] = 1
    cycles: Annotated[Cycles, Field(ge=1)]
    latency_cycles: Cycles = 0


class Ddr(Bus):
    size: Annotated[Size, Field(ge=2 << 20, le=_DDR_WINDOW), PowerOfTwo]
    row: Annotated[Size, Field(ge=32, le=1 << 20), PowerOfTwo]
    row_cycles: Cycles


class Flash(Table):
    port: Name


class Bank(Bus):
    base: Annotated[Address, Field(multiple_of=_PAGE)]
    size: Annotated[Size, Field(gt=0, le=_DDR_WINDOW, multiple_of=_PAGE)]
    guard: Literal["secure", "gp0", "gp1"] | None = None


class Memories(Table):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Bank] = Field(init=False)

    ddr: Ddr
    ocm: Bus
    qspi: Flash

    @property
    def banks(self) -> dict[str, Bank]:
        """Those that the file adds to the chip's own."""
        return self.__pydantic_extra__


class Device(common.Device):
    base: Annotated[Address, Field(multiple_of=0x100)]
    size: Annotated[Size, Field(gt=0, multiple_of=0x100)] = 0x1000
    guard: Guard | None = None


class ZynqFile(BoardFile):
    board: Literal["zynq7000"]
    idcode: Address
    boot: Boot
    clocks: Clocks
    a9: A9
    pipeline: Pipeline
    predictor: Predictor
    tlb: Tlb
    l1: L1
    l2: L2
    ports: dict[Name, Port] = {}
    memories: Memories
    buses: dict[Name, Bus]
    devices: dict[Name, Device]
    peers: dict[Literal["gem0", "gem1"], Peer] = {}

    def problems(self) -> Problems:
        for table in (self.tlb, self.l1, self.l2):
            yield from table.problems()
        for name, hertz in self.clocks.hertz().items():
            if hertz > _FASTEST_CLOCK:
                yield "clocks", f"the {name} clock would run at {hertz / 1e6:g} MHz, above 2 GHz"
        yield from common.check_devices(self.devices, self.buses, _MODELLED)
        for name, device in self.devices.items():
            yield from _check_device(name, device)
        spans = {n: (f"devices.{n}.base", d.base, d.size) for n, d in self.devices.items()}
        yield from common.check_overlaps([*spans.values()])
        if self.memories.banks:
            yield from _check_banks(self, [s for n, s in spans.items() if n not in _FPGA_WINDOWS])

    def parameters(self) -> dict[str, Any]:
        return common.with_default_ports(super().parameters(), Port())

    def for_platform(self) -> dict[str, Any]:
        values = self.parameters()
        for timed in [*values["memories"].values(), *values["buses"].values()]:
            if isinstance(timed.get("clock"), int):
                timed["hertz"] = timed.pop("clock")
        return values

    def entry(self, images: list[Image]) -> int | None:
        for image in images:
            if image.boots and self.boot.mode != "qspi":
                raise InputError(
                    f"{image.name}: a BOOT.BIN boots from QSPI flash, "
                    f"and the board's boot.mode is {self.boot.mode!r}"
                )
        if not images or any(image.boots for image in images):
            return None
        entry = next((image.entry for image in images if image.entry is not None), None)
        addresses = (address for image in images for address, _ in image.segments)
        if entry is None and not any(0 <= a - FLASH_BASE < FLASH_WINDOW for a in addresses):
            raise InputError(f"{images[0].name}: it has no start record to say where CPU0 begins")
        return entry

    def listens(self, uart: dict[str, int]) -> bool:
        trigger_full_or_timeout, full = 0x105, 0x4
        return bool(uart["IMR"] & trigger_full_or_timeout) and not uart["SR"] & full


# The devices that the board wires up, with the number of interrupt lines of each.
_MODELLED = {
    "fpga0": 0, "fpga1": 0, "uart0": 1, "uart1": 1, "gpio": 1, "qspi_controller": 1,
    "io_security": 0, "main_security": 0, "slcr": 0, "ttc0": 3, "ttc1": 3, "dma": 9, "dma_ns": 0,
    "watchdog": 1, "ddrc": 0, "devcfg": 1, "ocm_controller": 0, "efuse": 0, "scu": 0, "gic": 0,
    "gic_cpu": 0, "global_timer": 1, "private_timers": 2, "l2": 1, "coresight": 2, "gem0": 1,
    "gem1": 1,
}  # fmt: skip
_PRIVATE = ("global_timer", "private_timers")
# The BootROM knows these addresses.
_FIXED = {"slcr": 0xF800_0000, "qspi_controller": 0xE000_D000, "devcfg": 0xF800_7000}
_TAKEN = re.compile(
    r"ddr|ocm|qspi_memory|rom|cluster|matrix|lockstep|configuration_lock"
    r"|cpu[01]|wire\d+|\w+_(guard|view|witness|peer)"
)


def _check_banks(file: ZynqFile, devices: list[common.Span]) -> Problems:
    banks = file.memories.banks
    if len(banks) > MOST_MEMORIES:
        yield "memories", f"it adds {len(banks)} banks, and the limit is {MOST_MEMORIES}"
    for name, bank in banks.items():
        place = f"memories.{name}"
        if not re.fullmatch(NAME, name):
            yield place, common.NAME_RULE
        if name in file.devices or name in file.buses or _TAKEN.fullmatch(name):
            yield place, "another part of the board has this name"
        if bank.base < _DDR_WINDOW or bank.base + bank.size > _FIRST_DEVICE:
            yield place, "a bank lies between DDR and the devices, from 0x4000_0000 to 0xDFFF_FFFF"
    yield from common.check_overlaps(
        devices + [(f"memories.{name}.base", bank.base, bank.size) for name, bank in banks.items()]
    )


def _check_device(name: str, device: Device) -> Problems:
    place = f"devices.{name}"
    if _TAKEN.fullmatch(name):
        yield place, "another part of the board has this name"
    if device.base < _DDR_WINDOW or device.base + device.size > FLASH_BASE:
        yield place, "devices lie between DDR and flash, from 0x4000_0000 to 0xFBFF_FFFF"
    if device.base != _FIXED.get(name, device.base):
        yield f"{place}.base", f"the BootROM expects it at {_FIXED[name]:#010x}"
    kind, ids = ("private", range(16, 32)) if name in _PRIVATE else ("shared", range(32, 96))
    if not all(irq in ids for irq in device.irqs):
        yield f"{place}.irqs", f"its interrupts are {kind}, with ids from {ids[0]} to {ids[-1]}"
