"""What a system file for the Juno may say."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from twoworlds._document import Problems, Table
from twoworlds._firmware import FIRMWARE
from twoworlds._marks import Window
from twoworlds._system_file import GUESTS, Build, Program, check_programs, stock_programs
from twoworlds._tkvm.linux import Linux, check_linux
from twoworlds._tkvm.tee import CLIENT_PROGRAMS, Checks, Tee
from twoworlds._units import PICOSECONDS, Size, Time
from twoworlds._urtz.system_file import kind_alone

TKVM = FIRMWARE / "tkvm"
PROGRAMS = {
    "rtos": stock_programs(TKVM / "rtos/programs", "*.c")
    | stock_programs(GUESTS / "programs", "thread-metric/*.c"),
    "normal": stock_programs(TKVM / "normal/programs", "*.c") | CLIENT_PROGRAMS,
}
LINUX = "partitions.normal.linux"
_MIB = 1 << 20


class Hypervisor(Table):
    kind: Literal["tkvm"]
    switching: Literal["timer", "smc"] = "timer"
    fiq: Literal["rtos", "monitor-rtos", "monitor"] = "rtos"
    preempt: bool = True
    caches: bool = True
    measure: bool = False
    debug: bool = False


class Rtos(Program):
    console: Literal["uart0", "uart1"] = "uart1"


class Normal(Program):
    linux: Linux | None = None
    size: Annotated[Size, Field(gt=0, le=1536 * _MIB, multiple_of=2 * _MIB)] = 512 * _MIB


class Worlds(Table):
    rtos: Rtos
    normal: Normal


class AfterBoot(Window):
    warm_up: Annotated[Time, Field(le=3600 * PICOSECONDS)] = PICOSECONDS // 20


class SystemFile(Build):
    optimize: Literal["O0", "O1", "O2", "O3", "Os", "Og"] = "O2"
    measure: AfterBoot = AfterBoot()
    hypervisor: Annotated[Hypervisor, BeforeValidator(kind_alone)]
    worlds: Worlds = Field(alias="partitions")
    tee: Tee | None = None
    boot: Checks | None = None

    @property
    def partitions(self) -> dict[str, Program]:
        return {"rtos": self.worlds.rtos, "normal": self.worlds.normal}

    def problems(self, folder: Path) -> Problems:
        normal = self.worlds.normal
        for name, partition in self.partitions.items():
            if partition is normal and normal.linux:
                continue
            yield from check_programs({name: partition}, PROGRAMS[name])
            if not PICOSECONDS // 50_000 <= partition.tick <= PICOSECONDS:
                yield f"partitions.{name}.tick", "it must be from 20us to 1s"
        if normal.linux:
            for key in sorted(normal.model_fields_set & set(Program.model_fields) - {"marks"}):
                yield (
                    f"partitions.normal.{key}",
                    "this is for a bare-metal program, not for `linux`",
                )
            if normal.linux.cpus > 1 and not self.hypervisor.caches:
                yield f"{LINUX}.cpus", "a monitor without caches starts no other core"
            yield from check_linux(LINUX, normal.linux, folder)
        elif "size" in normal.model_fields_set:
            yield "partitions.normal.size", "this is for `linux`; a program has 16 MiB"
        yield from self._problems_of_tee(folder)

    def _problems_of_tee(self, folder: Path) -> Problems:
        normal = self.worlds.normal
        if self.tee is None:
            if self.boot:
                yield "boot", "its last stage is a trusted application, so it needs a [tee] table"
            if normal.program in CLIENT_PROGRAMS:
                yield "partitions.normal.program", "this program needs a [tee] table"
            return
        if not self.hypervisor.caches:
            yield "hypervisor.caches", "a TEE shares cached memory with its clients"
        if self.hypervisor.switching != "timer":
            yield "hypervisor.switching", "a TEE needs 'timer', to finish what an IRQ interrupts"
        yield from self.tee.problems(folder, list(normal.linux.vms) if normal.linux else [])
        if self.boot:
            yield from self.boot.problems(folder, normal.linux is not None)
