"""From a system to what a Juno's boot flash holds."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from twoworlds._board import Board
from twoworlds._document import Document
from twoworlds._firmware import (
    FIRMWARE,
    FREERTOS,
    STRICT,
    Builder,
    Firmware,
    Flags,
    Macros,
    Segments,
    braces,
    flatten,
    header,
    includes,
    sources_in,
)
from twoworlds._images import read_image
from twoworlds._layout import Region, place_of
from twoworlds._linux.juno import Boot
from twoworlds._tkvm.layout import BL1, LINUX_IMAGE, PACKAGE, Design
from twoworlds._tkvm.linux import build_linux, vm_images
from twoworlds._tkvm.system_file import LINUX, PROGRAMS, TKVM, Hypervisor
from twoworlds._tkvm.tee import (
    CLIENT_HEADERS,
    CLIENT_SOURCES,
    Checked,
    Checks,
    TeeBuilder,
    application_relocations,
)
from twoworlds._tkvm.trusted_firmware import TrustedFirmware
from twoworlds._toolchain import AARCH64
from twoworlds._units import format_size

DRIVERS = FIRMWARE / "drivers" / "juno"
RTOS, NORMAL = TKVM / "rtos", TKVM / "normal"
# The compiler is Linux's, and some of the code runs before the MMU is on.
TARGET = (
    *("-mcpu=cortex-a53+crypto", "-mstrict-align", "-mno-outline-atomics"),
    *("-ffreestanding", "-fno-math-errno", "-fno-pie", "-fno-stack-protector"),
)
LINKING = ("-nostdlib", "-static", "-no-pie", "-Wl,--build-id=none", "-lgcc")
HEADERS = includes(DRIVERS, DRIVERS / "libc", TKVM / "include")
RTOS_HEADERS = includes(RTOS, TKVM / "monitor", FREERTOS / "include")

_OF_BOTH = (*sources_in(DRIVERS), DRIVERS / "libc/string.c")
_OF_NORMAL = (*_OF_BOTH, NORMAL / "entries.S", NORMAL / "runtime.c")
_UARTS = {"uart0": "UART0_BASE", "uart1": "UART1_BASE"}
_FIQ_DESIGNS = {"rtos": "FIQ_IN_RTOS", "monitor-rtos": "FIQ_IN_BOTH", "monitor": "FIQ_IN_MONITOR"}


def build(document: Document, design: Design, board: Board) -> Firmware:
    builder, file, normal = _Builder(document, design), design.file, design.file.worlds.normal
    checks = file.boot or Checks(root="tee")
    carried: Segments = []
    checked: list[Checked] = []
    relocations, bl33 = {}, "loader" if normal.linux else "normal"
    if normal.linux:
        memory = design.layout["normal", "memory"]
        addresses = range(memory.address, memory.address + memory.size)
        boot = build_linux(document, LINUX, normal.linux, addresses, attests=bool(file.tee))
        builder.fitted(LINUX, boot.flat(), LINUX_IMAGE)
        for stage, part in zip(("kernel", "initramfs", "device-tree"), boot.parts, strict=True):
            address = LINUX_IMAGE.address + part.address - boot.kernel.address
            checked.append(Checked(stage, address, part.file))
            carried.append((address, checks.tampered(stage, part.file).read_bytes()))
        builder.add_loader(boot)
        builder.elf_files["normal"] = boot.symbols
        relocations["normal"] = boot.kernel.address - (read_image(boot.symbols).entry or 0)
    else:
        builder.add_normal_program()
    checked.insert(0, Checked(bl33, design.layout[bl33, "memory"].address, builder.flat(bl33)))
    builder.add_rtos(checked if file.boot else [])
    if file.tee:
        relocations |= application_relocations(builder.elf_files)

    trusted, signer = TrustedFirmware({"DEBUG": "1"} if file.hypervisor.debug else {}), None
    if checks.root == "fuses":
        from twoworlds._tkvm.trusted_boot import Signer, with_checks  # slow to import

        trusted, signer = with_checks(trusted), Signer.of(document, checks)
    stages = trusted.build()
    parts = stages.parts | {"tos-fw": builder.flat("rtos"), "nt-fw": builder.flat(bl33)}
    if signer:
        parts |= signer.certificates(parts)
    for name, stage in {"tb-fw": "bl2", "soc-fw": "bl31", "tos-fw": "rtos", "nt-fw": bl33}.items():
        parts[name] = checks.tampered(stage, parts[name])
    carried.append(builder.fitted("partitions", stages.package(parts), PACKAGE))
    flash = builder.flash([*carried, (BL1.address, stages.bl1.read_bytes())])
    firmware = Firmware(flash, stages.elf_files | builder.elf_files, builder.scripts, relocations)
    return signer.fuse(firmware, board) if signer else firmware


def _monitor_options(hypervisor: Hypervisor) -> str:
    options = {
        _FIQ_DESIGNS[hypervisor.fiq]: True,
        "OPTION_TIME_TRIGGERED": hypervisor.switching == "timer",
        "OPTION_PREEMPT": hypervisor.preempt,
        "OPTION_CACHES": hypervisor.caches,
        "OPTION_MEASURE": hypervisor.measure,
    }
    return f"({' | '.join(name for name, chosen in options.items() if chosen)})"


class _Builder(Builder):
    gcc = AARCH64

    def __init__(self, document: Document, design: Design) -> None:
        super().__init__(document, design.file)
        self.design = design
        self.flags = (*TARGET, *self.flags, *HEADERS)

    def add_rtos(self, checked: Sequence[Checked]) -> None:
        flags = self.flags + RTOS_HEADERS
        macros = self._macros("rtos", self.design.file.worlds.rtos.console)
        options = {"MONITOR_OPTIONS": _monitor_options(self.design.file.hypervisor)}
        objects = self._runtime([*_OF_BOTH, *sources_in(RTOS)], flags, {**macros, **options})
        objects += self.compile_freertos("rtos", RTOS, flags)
        if tee := self.design.file.tee:
            worlds = self.design.file.worlds
            linux = worlds.normal.linux
            vms = vm_images(self.document, LINUX, linux) if linux else {}
            objects += TeeBuilder(self, tee, LINKING).objects(flags, worlds.rtos.tick, vms, checked)
        self._link_image("rtos", objects + self._program("rtos", flags, macros))

    def add_normal_program(self) -> None:
        flags, macros = self.flags + includes(NORMAL), self._macros("normal", "uart0")
        runtime = self._runtime(_OF_NORMAL, flags, macros)
        if self.design.file.tee:
            flags += CLIENT_HEADERS
            runtime += self._runtime(CLIENT_SOURCES, flags, macros)
        self._link_image("normal", runtime + self._program("normal", flags, macros))

    def add_loader(self, boot: Boot) -> None:
        start = boot.kernel.address
        parts = (
            braces(
                [LINUX_IMAGE.address + part.address - start, part.address, part.end - part.address]
            )
            for part in boot.parts
        )
        macros = {
            **self._macros("normal", "uart0"),
            "LINUX_PARTS": braces(parts),
            "LINUX_ENTRY": hex(start),
            "LINUX_DEVICE_TREE": hex(boot.device_tree.address),
        }
        sources = [*_OF_NORMAL, NORMAL / "loader.c"]
        self._link_image("loader", self._runtime(sources, self.flags + includes(NORMAL), macros))

    def flat(self, name: str) -> Path:
        return flatten(self.elf_files[name], self.design.layout[name, "memory"].address)

    def fitted(self, place: str, content: bytes, region: Region) -> tuple[int, bytes]:
        if len(content) > region.size:
            raise self.document.error(
                place,
                f"it takes {format_size(len(content))} of the boot flash, "
                f"which has {format_size(region.size)} for it",
            )
        return region.address, content

    def flash(self, segments: Segments) -> Path:
        objects, sections = self.carry(segments, TARGET)
        flags = (*LINKING, f"-Wl,--entry={BL1.address:#x}")
        self.link("flash", objects, flags, "prebuilt.ld", carried=sections)
        del self.scripts["flash"]
        return self.elf_files.pop("flash")

    def overflow(self, image: str, region: str, excess: int) -> tuple[str, str]:
        return place_of(image), f"its program is {excess} bytes too big for its memory"

    def _macros(self, name: str, uart: str) -> Macros:
        return {
            "PARTITION_NAME": f'"{name}"',
            "CONSOLE_BASE": _UARTS[uart],
            "TICK_NANOSECONDS": self.design.file.partitions[name].tick // 1000,
        }

    def _runtime(self, sources: Iterable[Path], flags: Flags, macros: Macros) -> list[Path]:
        return self.compile("hypervisor", sources, flags + STRICT + includes(header(macros)))

    def _program(self, name: str, flags: Flags, macros: Macros) -> list[Path]:
        program = self.design.file.partitions[name]
        flags += includes(header({**macros, **program.defines}))
        return self.compile_program(name, program, program.stock_sources(PROGRAMS[name]), flags)

    def _link_image(self, name: str, objects: Sequence[Path]) -> None:
        memory = self.design.layout[name, "memory"]
        self.link(name, objects, LINKING, "juno.ld", address=memory.address, size=memory.size)
