"""From a system to the image that a Zynq runs."""

from twoworlds._document import Document
from twoworlds._firmware import (
    FIRMWARE,
    STRICT,
    Builder,
    Firmware,
    flatten,
    header,
    includes,
    sources_in,
)
from twoworlds._toolchain import store
from twoworlds._urtz import configuration
from twoworlds._urtz.layout import Design
from twoworlds._urtz.system_file import PROGRAMS, Hypervisor

_DRIVERS = FIRMWARE / "drivers" / "zynq"
_KERNEL = FIRMWARE / "urtzvisor"
_RUNTIME = FIRMWARE / "guests" / "zynq" / "runtime"

# The VFP's registers belong to guests, so the kernel and the tasks keep off it.
_SECURE_TARGET = ("-mcpu=cortex-a9", "-marm", "-mfloat-abi=soft")
_GUEST_TARGET = ("-mcpu=cortex-a9", "-marm", "-mfpu=vfpv3", "-mfloat-abi=hard")
_EMBEDDED_CPP = ("-std=gnu++17", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics")


def build(document: Document, design: Design) -> Firmware:
    builder = _Builder(document, design)
    for name in design.file.partitions:
        builder.add_partition(name)
    if design.file.hypervisor:
        builder.add_hypervisor(design.file.hypervisor)
    relocations = {
        name: design.layout[name, "memory"].address - design.base(name)
        for name in design.file.partitions
    }
    *_, image = builder.elf_files.values()
    return Firmware(image, builder.elf_files, builder.scripts, relocations)


class _Builder(Builder):
    def __init__(self, document: Document, design: Design) -> None:
        super().__init__(document, design.file)
        self.design = design

    def add_partition(self, name: str) -> None:
        partition = self.design.file.partitions[name]
        target = _GUEST_TARGET if partition.is_guest else _SECURE_TARGET
        macros = configuration.partition_macros(self.design, name)
        flags = target + self.flags + includes(header(macros), _RUNTIME, _DRIVERS, _KERNEL)
        ours = sources_in(_RUNTIME) + sources_in(_RUNTIME / partition.kind)
        if partition.is_guest:
            ours.append(_DRIVERS / "caches.c")
        ours += partition.stock_sources(PROGRAMS)
        self.link(
            name,
            self.compile_program(name, partition, ours, flags),
            (*target, "--specs=nosys.specs", "-lm"),
            "zynq-partition.ld",
            address=self.design.base(name),
            size=self.design.layout[name, "memory"].size,
        )

    def add_hypervisor(self, hypervisor: Hypervisor) -> None:
        """It carries the partitions' binaries, and so is the whole system image."""
        design = self.design
        binaries = {name: flatten(elf, design.base(name)) for name, elf in self.elf_files.items()}
        tables = configuration.tables_source(design, hypervisor, binaries)
        images = configuration.images_source(binaries)
        macros = configuration.hypervisor_macros(design, hypervisor)
        flags = _SECURE_TARGET + self.flags + STRICT + includes(header(macros), _KERNEL, _DRIVERS)

        cpp = [*sorted(_KERNEL.glob("*/*.cpp")), store("tables.cpp", tables.encode())]
        rest = [*sources_in(_KERNEL / "arch"), *sources_in(_DRIVERS)]
        objects = self.compile("hypervisor", cpp, flags + _EMBEDDED_CPP)
        objects += self.compile("hypervisor", [*rest, store("images.S", images.encode())], flags)
        values: dict[str, int] = {}
        for region in design.layout.values():
            if region.owner == "hypervisor":
                values |= {
                    f"{region.part}_address": region.address,
                    f"{region.part}_size": region.size,
                }
        self.link("hypervisor", objects, _SECURE_TARGET, "urtzvisor.ld", **values)

    def overflow(self, image: str, region: str, excess: int) -> tuple[str, str]:
        if image != "hypervisor":
            return f"partitions.{image}.size", f"its program needs {excess} bytes more"
        if region == "IMAGES":
            return "partitions", f"their binaries are {excess} bytes too big for the system image"
        return "hypervisor", f"it is {excess} bytes too big for its {region.lower()} region"
