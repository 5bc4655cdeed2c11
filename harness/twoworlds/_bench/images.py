"""The workloads that run on both simulators, and their images."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from twoworlds._bench.simulators import QEMU
from twoworlds._firmware import (
    FIRMWARE,
    FREERTOS,
    STRICT,
    Flags,
    Macros,
    header,
    includes,
    sources_in,
)
from twoworlds._toolchain import AARCH32, AARCH64, Compiler, compile_source, link, store

_GUESTS = FIRMWARE / "guests"
_BENCH = _GUESTS / "bench"
_AUTOMOTIVE = ("bitcount", "smoothing", "edges")
# All but "basic", which calls no kernel.
_THREAD_METRIC = (
    *("cooperative", "preemptive", "interrupt", "interrupt_preemption"),
    *("message", "synchronization", "memory"),
)
_COUNTED_CALLS = (
    *("tm_thread_yield", "tm_thread_resume", "tm_interrupt_raise"),
    *("tm_queue_send", "tm_semaphore_give", "tm_block_free"),
)
_KERNEL = ("tasks.c", "queue.c", "list.c", "portable/MemMang/heap_4.c")


@dataclass(frozen=True)
class Target:
    """How to build for a board. The places are the addresses that image.ld asks for."""

    board: str
    cpu: Flags
    macros: Macros
    folders: tuple[Path, ...]
    runtime: tuple[Path, ...]
    places: dict[str, int]
    places_on_qemu: dict[str, int]
    qemu_options: Flags
    gcc: Compiler = AARCH32
    qemu: str = QEMU
    libraries: Flags = ("--specs=nano.specs", "--specs=nosys.specs", "-lm")
    # Only for the workloads that need them.
    freertos_port: Path = FREERTOS
    freertos_glue: tuple[Path, ...] = ()
    switches: tuple[Path, ...] = ()

    def compile(self, sources: Iterable[Path], *more: str) -> list[Path]:
        flags = (*self.cpu, "-O2", "-g", "-ffunction-sections", *more)
        flags += includes(header(self.macros), _BENCH, *self.folders)
        return [
            compile_source(source, flags + STRICT * (FREERTOS not in source.parents), self.gcc)
            for source in sources
        ]


def _in_ddr(ram: int) -> dict[str, int]:
    return {"code": ram, "data": ram + (1 << 20), "bulk": ram + (2 << 20)}


_IN_SRAM = {"code": 0x1000_0000, "bulk": 0x1004_0000, "data": 0x3000_0000}
MUSCA_A = Target(
    board="musca-a",
    cpu=("-mcpu=cortex-m33+nodsp+nofp", "-mthumb", "-mfloat-abi=soft", "-mcmse"),
    macros={"ARRAY_BYTES": 512 << 10, "SOFTWARE_IRQ": 30},
    folders=(_GUESTS / "runtime", _GUESTS / "freertos", FIRMWARE / "drivers", FIRMWARE / "tzm"),
    runtime=(_GUESTS / "runtime" / "vectors.S", _BENCH / "musca-a" / "start.c"),
    freertos_port=FREERTOS / "portable" / "GCC" / "ARM_CM33_NTZ" / "non_secure",
    freertos_glue=(_BENCH / "musca-a" / "no_tick.c",),
    switches=(_BENCH / "musca-a" / "switches.c",),
    places=_IN_SRAM,
    places_on_qemu=_IN_SRAM,
    qemu_options=("-M", "musca-a"),
)

_ZYNQ_GUESTS = _GUESTS / "zynq"
_ZYNQ_DRIVERS = FIRMWARE / "drivers" / "zynq"
# QEMU's Zynq has no TrustZone, and its other Cortex-A9 board has its RAM elsewhere.
ZYNQ = Target(
    board="zynq7000",
    cpu=("-mcpu=cortex-a9", "-marm", "-mfpu=vfpv3", "-mfloat-abi=hard"),
    macros={"ARRAY_BYTES": 2 << 20, "CORE_HZ": 667_000_000, "TICK_CYCLES": 667_000},
    folders=(
        *(_ZYNQ_GUESTS / "runtime", _ZYNQ_GUESTS / "freertos"),
        *(_ZYNQ_DRIVERS, FIRMWARE / "urtzvisor"),
    ),
    runtime=(
        *(_ZYNQ_GUESTS / "runtime" / "guest" / name for name in ("vectors.S", "interrupts.c")),
        *(_ZYNQ_DRIVERS / "caches.c", _BENCH / "zynq7000" / "start.c"),
    ),
    freertos_port=FREERTOS / "portable" / "GCC" / "ARM_CA9",
    freertos_glue=(*sources_in(_ZYNQ_GUESTS / "freertos"), _BENCH / "zynq7000" / "no_tick.c"),
    switches=(
        *(_BENCH / "zynq7000" / name for name in ("switches.c", "monitor.S")),
        _ZYNQ_DRIVERS / "world.S",
    ),
    places=_in_ddr(0x1000_0000),
    places_on_qemu=_in_ddr(0x6000_0000),
    qemu_options=(
        *("-M", "vexpress-a9,secure=on"),
        *("-audiodev", "none,id=silent", "-global", "pl041.audiodev=silent"),
    ),
)

# QEMU has no Juno.
JUNO = Target(
    board="juno",
    cpu=(
        *("-mcpu=cortex-a53", "-fno-pie", "-fno-math-errno", "-fno-asynchronous-unwind-tables"),
        "-fno-tree-loop-distribute-patterns",  # or memset would call itself
    ),
    macros={"ARRAY_BYTES": 4 << 20},
    folders=(_BENCH / "juno",),
    runtime=(*sources_in(_BENCH / "juno"), FIRMWARE / "drivers" / "juno" / "libc" / "string.c"),
    places=_in_ddr(0x8000_0000),
    places_on_qemu=_in_ddr(0x4100_0000),
    qemu_options=("-M", "virt,secure=on", "-cpu", "cortex-a53"),
    gcc=AARCH64,
    qemu="qemu-system-aarch64",
    libraries=("-nostdlib", "-static", "-Wl,--build-id=none"),
)


@dataclass(frozen=True)
class Program:
    """Compiled, but not yet linked."""

    name: str
    target: Target
    objects: list[Path]
    link_flags: Flags = ()

    def image(self, rounds: int, *, for_qemu: bool = False) -> Path:
        target = self.target
        symbols = {"rounds_symbol": rounds} | (target.places_on_qemu if for_qemu else target.places)
        flags = (*target.cpu, *target.libraries, *self.link_flags)
        flags += tuple(f"-Wl,--defsym={name}={value}" for name, value in symbols.items())
        runtime = target.compile([_BENCH / "bench.c", *target.runtime])
        script = store("image.ld", (_BENCH / "image.ld").read_bytes())
        return link(self.name, runtime + self.objects, script, flags, target.gcc)


def _compute(target: Target) -> list[Program]:
    objects = target.compile(sources_in(_BENCH / "compute"))
    for name in _AUTOMOTIVE:
        renamed = (f"-Dmake_input={name}_make_input", f"-Drun_program={name}_run")
        objects += target.compile([_GUESTS / "programs" / "automotive" / f"{name}.c"], *renamed)
    return [Program("compute", target, objects)]


def _memory(target: Target) -> list[Program]:
    return [Program("memory", target, target.compile([_BENCH / "memory.c"]))]


def _thread_metric(target: Target) -> list[Program]:
    tests = _GUESTS / "programs" / "thread-metric"
    kernel = [*(FREERTOS / name for name in _KERNEL), *sources_in(target.freertos_port)]
    flags = (*includes(FREERTOS / "include", target.freertos_port), "-DGUEST_IS_SECURE=1")
    shared = target.compile(
        [*kernel, *target.freertos_glue, tests / "common.c", _BENCH / "thread_metric.c"], *flags
    )
    wrapped = tuple(f"-Wl,--wrap={call}" for call in _COUNTED_CALLS)
    return [
        Program(test, target, shared + target.compile([tests / f"{test}.c"], *flags), wrapped)
        for test in _THREAD_METRIC
    ]


def _switches(target: Target) -> list[Program]:
    return [Program("switches", target, target.compile(target.switches))]


WORKLOADS: dict[str, Callable[[Target], list[Program]]] = {
    "compute": _compute,
    "memory": _memory,
    "thread-metric": _thread_metric,
    "switches": _switches,
}
