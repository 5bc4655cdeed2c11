"""From a system to the images that a Musca-A boots."""

import io
from collections.abc import Sequence
from pathlib import Path

from intelhex import IntelHex

from twoworlds._board_musca_a import SECURE_ALIAS
from twoworlds._document import Document
from twoworlds._firmware import (
    FIRMWARE,
    FREERTOS,
    STRICT,
    Builder,
    Firmware,
    Flags,
    Macros,
    contents,
    header,
    includes,
    sections_of,
    sources_in,
)
from twoworlds._images import read_image
from twoworlds._toolchain import store
from twoworlds._tzm import configuration
from twoworlds._tzm.layout import Design
from twoworlds._tzm.system_file import PROGRAMS

_TARGET = ("-mcpu=cortex-m33+nodsp+nofp", "-mthumb", "-mfloat-abi=soft")
_PORT = FREERTOS / "portable" / "GCC" / "ARM_CM33_NTZ" / "non_secure"
# These come first in the linker script, and so take their sections away from code and data.
_MOVED = {
    "hot": ".hot : { $hot } > HOT",
    "constants": ".constants : { *(.rodata .rodata.*) } > CONSTANTS",
    "stack": """/* FreeRTOS takes its tasks' stacks from its heap. */
    .task_stacks (NOLOAD) : {
        task_stacks_start = .;
        */heap_4.o(.bss .bss.*)
        task_stacks_end = .;
    } > STACK""",
}


def build(document: Document, design: Design) -> Firmware:
    builder = _Builder(document, design)
    if design.file.hypervisor:
        builder.add_hypervisor()
    for name in design.file.partitions:
        builder.add_guest(name)
    return builder.finish()


class _Builder(Builder):
    def __init__(self, document: Document, design: Design) -> None:
        super().__init__(document, design.file)
        self.design = design
        self.flags = _TARGET + self.flags

    def add_hypervisor(self) -> None:
        flags = (*self._configured(configuration.hypervisor_macros(self.design)), "-mcmse", *STRICT)
        self._link("hypervisor", self.compile("hypervisor", sources_in(FIRMWARE / "tzm"), flags))

    def add_guest(self, name: str) -> None:
        partition = self.design.file.partitions[name]
        guests = FIRMWARE / "guests"
        flags = self._configured(configuration.guest_macros(self.design, name))
        flags += includes(guests / "runtime")
        ours = sources_in(guests / "runtime")
        objects = []
        if partition.os == "freertos":
            kernel = (
                *includes(FREERTOS / "include", _PORT, guests / "freertos"),
                f"-DGUEST_IS_SECURE={int(partition.secure)}",
            )
            objects = self.compile_freertos(name, _PORT, self.flags + kernel)
            flags += kernel
            ours += sources_in(guests / "freertos")
        ours += partition.stock_sources(PROGRAMS)
        self._link(name, objects + self.compile_program(name, partition, ours, flags))
        if partition.hot:
            self.check_moved(partition.hot.functions, self.design.layout[name, "hot"])

    def finish(self) -> Firmware:
        """Adds the loader, which carries the images that run from RAM."""
        layout = self.design.layout
        start = layout["loader", "code"]
        flash, payloads = IntelHex(), {}
        for name, elf in self.elf_files.items():
            image = read_image(elf)
            for region in (region for region in layout.values() if region.owner == name):
                content = contents(image, region.address, region.size)
                if region.memory == start.memory:
                    flash.puts(region.address & ~SECURE_ALIAS, content)
                elif content:
                    payloads[region.address | SECURE_ALIAS] = str(store(f"{name}.bin", content))
        flags = self._configured(configuration.loader_macros(self.design, payloads))
        used = max(region.end for region in layout.values() if region.memory == start.memory)
        window = self.design.board.memories[start.memory].mapped_size
        objects = self.compile("board", sources_in(FIRMWARE / "boot"), flags)
        self._link("loader", objects, spare_address=start.address + used, spare_size=window - used)

        for address, content in read_image(self.elf_files["loader"]).segments:
            flash.puts(address & ~SECURE_ALIAS, content)
        text = io.StringIO()
        flash.write_hex_file(text)
        return Firmware(store("flash.hex", text.getvalue().encode()), self.elf_files, self.scripts)

    def overflow(self, image: str, region: str, excess: int) -> tuple[str, str]:
        if region == "SPARE":
            return "partitions", f"the images need {excess} bytes more flash than the board maps"
        full = self.design.layout[image, region.lower()]
        return (
            f"{full.place}.size",
            f"the {full.part} does not fit: it needs {full.size + excess} bytes, "
            f"and has {full.size}",
        )

    def _configured(self, macros: Macros) -> Flags:
        return self.flags + includes(header(macros), FIRMWARE / "drivers", FIRMWARE / "tzm")

    def _link(self, name: str, objects: Sequence[Path], **values: int | str) -> None:
        for region in self.design.layout.values():
            if region.owner == name:
                values[f"{region.part}_address"] = region.address
                values[f"{region.part}_size"] = region.size
        template = "loader.ld" if name == "loader" else "image.ld"
        values |= self._parts_apart(name)
        self.link(name, objects, (*_TARGET, "--specs=nano.specs", "-lm"), template, **values)

    def _parts_apart(self, name: str) -> dict[str, str]:
        partition = self.design.file.partitions.get(name)
        hot = sections_of(partition.hot.functions) if partition and partition.hot else ""
        regions = [r for r in self.design.layout.values() if r.owner == name and r.part in _MOVED]
        return {
            "more_regions": "".join(
                f"    {r.part.upper()} : ORIGIN = {r.address:#x}, LENGTH = {r.size:#x}\n"
                for r in regions
            ),
            "moved": "".join(f"    {_MOVED[r.part].replace('$hot', hot)}\n\n" for r in regions),
            "stack": "STACK" if partition and partition.stack else "DATA",
        }
