"""From a system to the image that a Zynq runs."""

from collections.abc import Iterable
from pathlib import Path

from twoworlds._document import Document
from twoworlds._firmware import STRICT, Builder, Firmware, Macros, header, includes, sources_in
from twoworlds._images import read_image
from twoworlds._nizza import configuration
from twoworlds._nizza.guests import prebuilt
from twoworlds._nizza.layout import Design
from twoworlds._nizza.system_file import CONSOLE, NIZZA, PROGRAMS, vmm_of
from twoworlds._toolchain import store
from twoworlds._urtz.firmware import DRIVERS, GUEST_TARGET, RUNTIME, SECURE_TARGET

_HEADERS = includes(RUNTIME, DRIVERS, NIZZA / "runtime", NIZZA / "include")
_OF_TASKS = (RUNTIME / "console.c", RUNTIME / "task/start.S", NIZZA / "runtime/task.c")
_OF_GUESTS = (
    *(RUNTIME / source for source in ("console.c", "guest/start.c", "guest/vectors.S")),
    *(DRIVERS / "caches.c", NIZZA / "runtime/guest.c"),
)


def build(document: Document, design: Design) -> Firmware:
    builder = _Builder(document, design)
    console = NIZZA / "servers/console.c"
    builder.add_own_task(CONSOLE, [console], configuration.console_macros(design))
    for name, partition in design.file.partitions.items():
        if partition.is_vm:
            builder.add_vm(name)
        else:
            builder.add_program(name)
    builder.add_kernel()
    return Firmware(builder.elf_files["hypervisor"], builder.elf_files, builder.scripts)


class _Builder(Builder):
    def __init__(self, document: Document, design: Design) -> None:
        super().__init__(document, design.file)
        self.design = design

    def add_own_task(self, name: str, sources: Iterable[Path], macros: Macros) -> None:
        flags = SECURE_TARGET + self.flags + STRICT + _HEADERS + includes(header(macros))
        self._link_task(name, self.compile("hypervisor", sources, flags))

    def add_program(self, name: str) -> None:
        partition = self.design.file.partitions[name]
        macros = configuration.partition_macros(self.design, name)
        flags = (GUEST_TARGET if partition.is_vm else SECURE_TARGET) + self.flags + _HEADERS
        own = flags + includes(header({**macros, **partition.defines}))
        objects = self.compile_program(name, partition, partition.stock_sources(PROGRAMS), own)
        if partition.is_vm:
            flags += STRICT + includes(header(macros))
            runtime = self.compile(f"partitions.{name}", _OF_GUESTS, flags)
            self._link_program(name, runtime + objects, (*GUEST_TARGET, "-Wl,--wrap=main"))
        else:
            self._link_task(name, objects)

    def add_vm(self, name: str) -> None:
        entry, device_tree = self.design.layout[name, "memory"].address, 0
        if self.design.file.partitions[name].is_prebuilt:
            guest = prebuilt(self.document, self.design, name)
            entry, device_tree = guest.entry, guest.device_tree
            objects, sections = self.carry(guest.segments, SECURE_TARGET)
            flags = (*SECURE_TARGET, f"-Wl,--entry={entry:#x}")
            self.link(name, objects, flags, "prebuilt.ld", carried=sections)
        else:
            self.add_program(name)
        macros = configuration.vmm_macros(self.design, name, entry, device_tree)
        self.add_own_task(vmm_of(name), sources_in(NIZZA / "vmm"), macros)

    def add_kernel(self) -> None:
        """It carries all the other images, and so is the whole system."""
        tables = configuration.tables_source(self.design, list(self.elf_files))
        sources = [*sources_in(NIZZA / "kernel"), *sources_in(DRIVERS)]
        macros = header({"MEASURE": self.design.file.hypervisor.measure})
        # It copies structures before the MMU is on, when no access may be unaligned.
        flags = (*SECURE_TARGET, *self.flags, *STRICT, "-mno-unaligned-access")
        flags += includes(macros, DRIVERS, NIZZA / "include", NIZZA / "kernel")
        objects = self.compile("hypervisor", [*sources, store("tables.c", tables.encode())], flags)
        carried, sections = self.carry(
            [segment for elf in self.elf_files.values() for segment in read_image(elf).segments],
            SECURE_TARGET,
        )
        memory = self.design.layout["hypervisor", "kernel"]
        place = {"address": memory.address, "size": memory.size}
        self.link(
            "hypervisor", objects + carried, SECURE_TARGET, "nizza.ld", carried=sections, **place
        )

    def _link_task(self, name: str, objects: list[Path]) -> None:
        macros = header(configuration.runtime_macros(self.design, is_task=True))
        flags = SECURE_TARGET + self.flags + STRICT + _HEADERS + includes(macros)
        self._link_program(
            name, self.compile("hypervisor", _OF_TASKS, flags) + objects, SECURE_TARGET
        )

    def _link_program(self, name: str, objects: list[Path], flags: tuple[str, ...]) -> None:
        memory = self.design.layout[name, "memory"]
        self.link(
            name,
            objects,
            (*flags, "--specs=nosys.specs", "-lm"),
            "zynq-partition.ld",
            address=memory.address,
            size=memory.size,
            more_regions="",
            moved="",
        )

    def overflow(self, image: str, region: str, excess: int) -> tuple[str, str]:
        if image in self.design.file.partitions:
            return f"partitions.{image}.size", f"its program needs {excess} bytes more"
        return "cflags", f"with these, {image} is {excess} bytes too big for its memory"
