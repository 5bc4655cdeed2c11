"""What a system file for the Zynq may say."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from twoworlds._document import Name, Table
from twoworlds._system_file import GUESTS, Build, Function, Program, stock_programs
from twoworlds._units import PICOSECONDS, Size, Time

FREERTOS_PROGRAMS = stock_programs(GUESTS / "programs", "automotive/*.c", "thread-metric/*.c")
PROGRAMS = stock_programs(GUESTS / "zynq" / "programs", "**/*.c") | FREERTOS_PROGRAMS
MAX_PARTITIONS = 16
SLICES = 15
SLICE_BYTES = 4096
VIRTUAL_TIMER = "ttc1"


def kind_alone(value: object) -> object:
    return {"kind": value} if isinstance(value, str) else value


class Hypervisor(Table):
    kind: Literal["urtzvisor", "rtzvisor"]
    domain0: Time = 0
    slice: Time = PICOSECONDS // 1000
    cache_policy: Literal["full", "confined", "none"] = "full"
    confined_ways: Annotated[int, Field(ge=0, le=7)] = 1
    lock_in_l2: bool = True
    cached_arguments: bool = False
    timekeeping: Literal["frozen", "tickless"] | None = None
    force_switch: bool = False
    measure: bool = False
    locks: Annotated[list[Name], Field(max_length=32)] = []


class Moved(Table):
    """What a guest has outside DDR."""

    size: Annotated[Size, Field(gt=0, multiple_of=SLICE_BYTES)]
    functions: list[Function] = []
    data: bool = False


class InBank(Moved):
    memory: Name


class Partition(Program):
    kind: Literal["guest", "task"] = "guest"
    os: Literal["freertos", "bare-metal"] = "bare-metal"
    segment: Annotated[int, Field(ge=1, le=15)] | None = None
    size: Annotated[Size, Field(gt=0)] | None = None
    ocm: Moved | None = None
    bank: InBank | None = None
    budget: Time | None = None
    priority: Annotated[int, Field(ge=0, le=255)] = 1
    interrupt_limit: Annotated[int, Field(ge=0, le=14)] = 14
    on_fault: Literal["halt", "restart"] = "halt"
    devices: list[str] = []
    tick_timer: Literal["ttc1", "global_timer"] = "ttc1"
    ports: list[Name] = []
    privileged_ports: list[Name] = []
    prints_to: str | None = None
    slices: Annotated[int, Field(ge=0, le=SLICES)] = 0
    capabilities: dict[Name, list[str]] = {}

    @property
    def ocm_slices(self) -> int:
        return self.ocm.size // SLICE_BYTES if self.ocm else 0

    @property
    def moved(self) -> dict[str, Moved]:
        """By its key, which is also the part's name in the layout."""
        return {part: moved for part, moved in (("ocm", self.ocm), ("bank", self.bank)) if moved}

    @property
    def is_guest(self) -> bool:
        return self.kind == "guest"


class KeyFiles(Table):
    primary: str
    secondary: str
    aes: str


class Boot(Table):
    keys: KeyFiles | None = None
    key_store: Literal["efuse", "battery"] = "efuse"


class SystemFile(Build):
    optimize: Literal["O0", "O1", "O2", "O3", "Os", "Og"] = "O3"
    boot: Boot | None = None
    hypervisor: Annotated[Hypervisor | None, BeforeValidator(kind_alone)] = None
    partitions: Annotated[dict[Name, Partition], Field(min_length=1, max_length=MAX_PARTITIONS)]

    def owner_of(self, device: str) -> str | None:
        return next((name for name, p in self.partitions.items() if device in p.devices), None)

    def timekeeping(self) -> str:
        if self.hypervisor is None or self.owner_of(VIRTUAL_TIMER):
            return "no_virtual_timer"
        default = "tickless" if self.hypervisor.kind == "rtzvisor" else "frozen"
        return self.hypervisor.timekeeping or default
