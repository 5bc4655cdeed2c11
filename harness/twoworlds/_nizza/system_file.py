"""What a system file for Nizza may say."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from twoworlds._board_file import Address
from twoworlds._document import Name, Table
from twoworlds._firmware import FIRMWARE
from twoworlds._system_file import Build, Program, stock_programs
from twoworlds._units import PICOSECONDS, Frequency, Size, Time
from twoworlds._urtz.system_file import kind_alone

NIZZA = FIRMWARE / "nizza"
PROGRAMS = stock_programs(NIZZA / "programs", "*.c") | {"ethernet": NIZZA / "servers/ethernet.c"}
CONSOLE = "console"  # the task that drives it
MAX_PARTITIONS = 15
MAX_THREADS = 32

Priority = Annotated[int, Field(ge=0, le=255)]


class Hypervisor(Table):
    kind: Literal["nizza"]
    slice: Time = PICOSECONDS // 100
    console_priority: Priority = 50
    measure: bool = False


class Placed(Table):
    file: str
    address: Annotated[Address, Field(multiple_of=4)]


class Screen(Table):
    width: Annotated[int, Field(ge=1, le=2048)]
    height: Annotated[int, Field(ge=1, le=2048)]


class Linux(Table):
    script: str = ""
    programs: list[str] = []
    # Printable, without quotes and backslashes.
    command_line: Annotated[str, Field(pattern=r"^[ !#-\[\]-~]*$", max_length=900)] = ""


class Partition(Program):
    kind: Literal["vm", "task"] = "vm"
    priority: Priority = 10
    size: Annotated[Size, Field(gt=0)] | None = None
    devices: list[str] = []

    threads: Annotated[int, Field(ge=1, le=MAX_THREADS)] = 1
    calls: list[Name] = []

    base: Address | None = None
    linux: Linux | None = None
    kernel: Placed | None = None
    device_tree: Placed | None = None
    initramfs: Placed | None = None
    disk: Annotated[Size, Field(ge=0, multiple_of=512)] = 0
    screen: Screen | None = None
    network: Name | None = None
    on_fault: Literal["halt", "inject"] = "halt"

    @property
    def is_vm(self) -> bool:
        return self.kind == "vm"

    @property
    def is_prebuilt(self) -> bool:
        return self.kernel is not None or self.linux is not None

    @property
    def placed(self) -> dict[str, Placed]:
        files = {key: getattr(self, key) for key in ("kernel", "device_tree", "initramfs")}
        return {key: placed for key, placed in files.items() if placed}


class SystemFile(Build):
    optimize: Literal["O0", "O1", "O2", "O3", "Os", "Og"] = "O2"
    core_clock: Frequency | None = None
    hypervisor: Annotated[Hypervisor, BeforeValidator(kind_alone)]
    partitions: Annotated[dict[Name, Partition], Field(min_length=1, max_length=MAX_PARTITIONS)]

    @property
    def vms(self) -> dict[str, Partition]:
        return {name: p for name, p in self.partitions.items() if p.is_vm}

    @property
    def tasks(self) -> list[str]:
        """In the order of their numbers: the console's driver, and one for each partition."""
        return [
            CONSOLE,
            *(vmm_of(name) if p.is_vm else name for name, p in self.partitions.items()),
        ]

    def number_of(self, partition: str) -> int:
        """Of its task, or of its VMM."""
        return 1 + list(self.partitions).index(partition)

    def client_of(self, driver: str) -> str | None:
        return next((name for name, p in self.partitions.items() if p.network == driver), None)


def vmm_of(vm: str) -> str:
    return f"{vm}_vmm"
