"""From a system to the image that a Zynq runs."""

from string import Template

from twoworlds._document import Document
from twoworlds._firmware import (
    FIRMWARE,
    FREERTOS,
    STRICT,
    Builder,
    Firmware,
    flatten,
    header,
    includes,
    sections_of,
    sources_in,
)
from twoworlds._toolchain import store
from twoworlds._urtz import configuration
from twoworlds._urtz.layout import Design
from twoworlds._urtz.system_file import PROGRAMS, Hypervisor

DRIVERS = FIRMWARE / "drivers" / "zynq"
_KERNEL = FIRMWARE / "urtzvisor"
RUNTIME = FIRMWARE / "guests" / "zynq" / "runtime"
_FREERTOS_GLUE = FIRMWARE / "guests" / "zynq" / "freertos"
_FREERTOS_PORT = FREERTOS / "portable" / "GCC" / "ARM_CA9"

# The VFP's registers belong to guests, so the kernel and the tasks keep off it.
SECURE_TARGET = ("-mcpu=cortex-a9", "-marm", "-mfloat-abi=soft")
GUEST_TARGET = ("-mcpu=cortex-a9", "-marm", "-mfpu=vfpv3", "-mfloat-abi=hard")
_EMBEDDED_CPP = ("-std=gnu++17", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics")
_VECTORS_FIRST = "    .vectors : { KEEP(*(.vectors)) } > RAM\n\n"
_MOVED = Template("""    /* The guest copies this into place as it starts. */
    .$part : {
        ${part}_start = .;
        $sections
    } > $region AT > RAM
    ${part}_end = ADDR(.$part) + SIZEOF(.$part);
    ${part}_image = LOADADDR(.$part);

""")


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
        target = GUEST_TARGET if partition.is_guest else SECURE_TARGET
        macros = configuration.partition_macros(self.design, name)
        flags = target + self.flags + includes(RUNTIME, DRIVERS, _KERNEL)
        runtime = sources_in(RUNTIME) + sources_in(RUNTIME / partition.kind)
        objects = []
        if partition.is_guest:
            runtime.append(DRIVERS / "caches.c")
        if partition.os == "freertos":
            flags += includes(FREERTOS / "include", _FREERTOS_PORT, _FREERTOS_GLUE)
            objects = self.compile_freertos(name, _FREERTOS_PORT, flags)
            runtime += sources_in(_FREERTOS_GLUE)
        # The runtime does not see `defines`, so that a sweep over them compiles it only once.
        shared = {key: value for key, value in macros.items() if key not in partition.defines}
        objects += self.compile(
            f"partitions.{name}", runtime, flags + includes(header(shared)) + STRICT
        )
        objects += self.compile_program(
            name, partition, partition.stock_sources(PROGRAMS), flags + includes(header(macros))
        )
        self.link(
            name,
            objects,
            (*target, "--specs=nosys.specs", "-lm"),
            "zynq-partition.ld",
            address=self.design.base(name),
            size=self.design.layout[name, "memory"].size,
            **self._outside_ddr(name),
        )
        for part, moved in partition.moved.items():
            self.check_moved(moved.functions, self.design.layout[name, part])

    def _outside_ddr(self, name: str) -> dict[str, str]:
        regions = moves = ""
        parts = self.design.file.partitions[name].moved
        for part, moved in parts.items():
            at, region = self.design.layout[name, part], part.upper()
            data = " *(.data .data.* .bss .bss.* COMMON)" if moved.data else ""
            regions += f"    {region} : ORIGIN = {at.address:#x}, LENGTH = {at.size:#x}\n"
            moves += _MOVED.substitute(
                part=part, region=region, sections=sections_of(moved.functions) + data
            )
        return {"more_regions": regions, "moved": _VECTORS_FIRST + moves if parts else ""}

    def add_hypervisor(self, hypervisor: Hypervisor) -> None:
        """It carries the partitions' binaries, and so is the whole system image."""
        design = self.design
        binaries = {name: flatten(elf, design.base(name)) for name, elf in self.elf_files.items()}
        tables = configuration.tables_source(design, hypervisor, binaries)
        images = configuration.images_source(binaries)
        macros = configuration.hypervisor_macros(design, hypervisor)
        flags = SECURE_TARGET + self.flags + STRICT + includes(header(macros), _KERNEL, DRIVERS)

        cpp = [*sorted(_KERNEL.glob("*/*.cpp")), store("tables.cpp", tables.encode())]
        rest = [*sources_in(_KERNEL / "arch"), *sources_in(DRIVERS)]
        objects = self.compile("hypervisor", cpp, flags + _EMBEDDED_CPP)
        objects += self.compile("hypervisor", [*rest, store("images.S", images.encode())], flags)
        values: dict[str, int] = {}
        for region in design.layout.values():
            if region.owner == "hypervisor":
                values |= {
                    f"{region.part}_address": region.address,
                    f"{region.part}_size": region.size,
                }
        self.link("hypervisor", objects, SECURE_TARGET, "urtzvisor.ld", **values)

    def overflow(self, image: str, region: str, excess: int) -> tuple[str, str]:
        if image != "hypervisor":
            key = "size" if region == "RAM" else f"{region.lower()}.size"
            return f"partitions.{image}.{key}", f"its program needs {excess} bytes more"
        if region == "IMAGES":
            return "partitions", f"their binaries are {excess} bytes too big for the system image"
        return "hypervisor", f"it is {excess} bytes too big for its {region.lower()} region"
