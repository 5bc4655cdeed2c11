"""What a system file for the Musca-A may say, apart from where things go in memory."""

from typing import Annotated, Literal

from pydantic import Field

from twoworlds._board_musca_a import SECURE_ALIAS, MuscaFile
from twoworlds._document import Name, Problems, Table
from twoworlds._errors import suggest
from twoworlds._system_file import (
    GUESTS,
    Build,
    Function,
    Program,
    check_programs,
    cycles,
    stock_programs,
)
from twoworlds._units import Size, Time

PROGRAMS = stock_programs(GUESTS / "programs", "*.c", "thread-metric/*.c")
SLICE_TIMER = "timer1"
DOORBELL = "mhu0"
MAX_PARTITIONS = 8
GUEST_SAU_REGIONS = 7  # of eight, the gateway takes one
PARTS = ("code", "data", "constants", "stack", "hot")

Irq = Annotated[int, Field(ge=0, lt=96)]


class Placement(Table):
    memory: str
    size: Annotated[Size, Field(gt=0, multiple_of=32)]
    offset: Size | None = None


class Hot(Placement):
    functions: Annotated[list[Function], Field(min_length=1)]


class Hypervisor(Table):
    kind: Literal["tzm"]
    code: Placement
    data: Placement
    slice: Time | None = None


class Partition(Program):
    world: Literal["secure", "non-secure"]
    core: Literal[0, 1] = 0
    start: bool = True
    os: Literal["freertos", "bare-metal"] = "freertos"
    code: Placement
    data: Placement
    constants: Placement | None = None
    stack: Placement | None = None
    hot: Hot | None = None
    devices: list[str] = []
    software_interrupt: Irq | None = None
    message_interrupt: Irq | None = None
    sends_to: list[str] = []

    @property
    def secure(self) -> bool:
        return self.world == "secure"

    def placements(self) -> dict[str, Placement]:
        return {part: wish for part in PARTS if (wish := getattr(self, part))}

    def irqs(self, board: MuscaFile) -> list[int]:
        own = [irq for irq in (self.software_interrupt, self.message_interrupt) if irq is not None]
        return own + [irq for name in self.devices for irq in board.devices[name].irqs]


class Caches(Table):
    cpu0: bool = True
    cpu1: bool = True
    handlers: bool = False  # whether a miss in Handler mode fills a line


class SystemFile(Build):
    caches: Caches = Caches()
    hypervisor: Hypervisor | None = None
    partitions: Annotated[dict[Name, Partition], Field(min_length=1, max_length=MAX_PARTITIONS)]

    def guests_on(self, core: int) -> list[str]:
        return [
            n for n, p in self.partitions.items() if p.core == core and p.start and not p.secure
        ]

    def hypervisor_devices(self) -> dict[str, str]:
        """What it keeps for itself, and what for."""
        crossing = any(
            self.partitions[peer].core != partition.core
            for partition in self.partitions.values()
            for peer in partition.sends_to
        )
        devices = {DOORBELL: "messages between the cores"} if crossing else {}
        return devices | ({SLICE_TIMER: "the guests' slices"} if len(self.guests_on(0)) > 1 else {})


def problems(file: SystemFile, board: MuscaFile) -> Problems:
    yield from check_programs(file.partitions, PROGRAMS)
    for check in (_check_partitions, _check_worlds, _check_devices, _check_interrupts):
        yield from check(file, board)


def _check_partitions(file: SystemFile, board: MuscaFile) -> Problems:
    for name, partition in file.partitions.items():
        place = f"partitions.{name}"
        if not 500 <= cycles(partition.tick, board.core_hertz(partition.core)) <= 1 << 24:
            yield f"{place}.tick", "a tick must last from 500 to 2^24 of its core's cycles"
        for peer in partition.sends_to:
            if peer not in file.partitions:
                yield (
                    f"{place}.sends_to",
                    f"unknown partition {peer!r}; {suggest(peer, file.partitions)}",
                )


def _check_worlds(file: SystemFile, board: MuscaFile) -> Problems:
    secure = [name for name, partition in file.partitions.items() if partition.secure]
    if file.hypervisor is None:
        if len(file.partitions) > 1 or not secure:
            yield "partitions", "without a [hypervisor] there is room for one Secure partition only"
        elif not file.partitions[secure[0]].start:
            yield f"partitions.{secure[0]}.start", "nothing else would run"
        return
    if board.m33.sau_regions < 8:
        yield "hypervisor", "it needs eight SAU regions, and this board has fewer"
    if len(secure) > 1:
        yield f"partitions.{secure[1]}.world", f"{secure[0]} is already the Secure partition"
    if secure and file.partitions[secure[0]].core != 0:
        yield f"partitions.{secure[0]}.core", "the Secure partition runs on core 0"
    if len(file.guests_on(1)) > 1:
        yield f"partitions.{file.guests_on(1)[1]}.core", "only core 0 can be shared by guests"
    length = cycles(file.hypervisor.slice or 0, board.hertz("system"))
    if len(file.guests_on(0)) > 1 and not 5000 <= length < 1 << 32:
        yield "hypervisor.slice", "guests that share a core need a slice of 5,000 to 2^32 cycles"


def _check_devices(file: SystemFile, board: MuscaFile) -> Problems:
    owners = {name: f"the hypervisor, for {use}" for name, use in file.hypervisor_devices().items()}
    ports: dict[tuple[str, int], tuple[str, bool]] = {}
    for name, partition in file.partitions.items():
        place = f"partitions.{name}.devices"
        parts = len(partition.placements())
        if not partition.secure and len(partition.devices) > GUEST_SAU_REGIONS - parts:
            yield (
                place,
                f"the SAU has regions for {GUEST_SAU_REGIONS - parts} devices of a guest "
                f"whose memory is in {parts} parts",
            )
        for wanted in partition.devices:
            device = board.devices.get(wanted)
            if device is None:
                yield place, f"unknown device {wanted!r}; {suggest(wanted, board.devices)}"
                continue
            if wanted in owners:
                yield place, f"{wanted} already belongs to {owners[wanted]}"
            owners[wanted] = name
            only_non_secure = len(device.bases) == 1 and not device.base & SECURE_ALIAS
            if not device.ppc and only_non_secure == partition.secure:
                yield place, f"{wanted} cannot be given to the {partition.world} world"
            if device.ppc:
                other, secure = ports.setdefault(
                    (device.ppc, device.ppc_port), (wanted, partition.secure)
                )
                if secure != partition.secure:
                    yield (
                        place,
                        (
                            f"{wanted} shares one port of the {device.ppc} PPC with {other}, "
                            f"which {owners[other]} has in the other world"
                        ),
                    )


def _check_interrupts(file: SystemFile, board: MuscaFile) -> Problems:
    owners = {irq: name for name, device in board.devices.items() for irq in device.irqs}
    for name, partition in file.partitions.items():
        for key in ("software_interrupt", "message_interrupt"):
            irq = getattr(partition, key)
            if irq is None:
                continue
            if irq >= board.m33.irqs:
                yield f"partitions.{name}.{key}", f"the board has {board.m33.irqs} lines"
            if irq in owners:
                yield f"partitions.{name}.{key}", f"line {irq} already belongs to {owners[irq]}"
            owners[irq] = name
