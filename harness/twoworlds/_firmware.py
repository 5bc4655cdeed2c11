"""From a system to the images that a board boots."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template

from intelhex import IntelHex

from twoworlds import _configuration as configuration
from twoworlds._board_musca_a import SECURE_ALIAS, MuscaFile
from twoworlds._document import PACKAGE
from twoworlds._images import Image, read_image
from twoworlds._output import write_whole
from twoworlds._system import System
from twoworlds._system_file import PROGRAMS
from twoworlds._toolchain import ToolError, compile_source, link, store

_FIRMWARE = PACKAGE / "firmware"
_KERNEL = PACKAGE / "freertos"
_PORT = _KERNEL / "portable" / "GCC" / "ARM_CM33_NTZ" / "non_secure"
_KERNEL_SOURCES = (
    *(_KERNEL / name for name in ("tasks.c", "queue.c", "list.c", "portable/MemMang/heap_4.c")),
    *(_PORT / name for name in ("port.c", "portasm.c")),
)
_STRICT = ("-Wall", "-Wextra", "-Werror")


@dataclass(frozen=True)
class Firmware:
    """A built system. `flash` is all that a board needs; the ELF files add the symbols."""

    flash: Path
    elf_files: dict[str, Path]
    linker_scripts: dict[str, Path]

    def save(self, folder: str | Path) -> None:
        for path in (self.flash, *self.elf_files.values(), *self.linker_scripts.values()):
            write_whole(Path(folder) / path.name, path.read_bytes())


def build(system: System) -> Firmware:
    """Compiles what is not in the cache yet."""
    builder = _Builder(system)
    if system._file.hypervisor:
        builder.add_hypervisor()
    for name in system._file.partitions:
        builder.add_guest(name)
    return builder.finish()


def _includes(*folders: Path) -> tuple[str, ...]:
    return tuple(f"-I{folder}" for folder in folders)


def _sources_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.[cS]"))


def _flatten(image: Image, base: int) -> bytes:
    flat = bytearray()
    for address, content in sorted(image.segments):
        flat += bytes(address - base - len(flat)) + content
    return bytes(flat)


class _Builder:
    def __init__(self, system: System) -> None:
        self.system = system
        self.flags = (
            f"-{system._file.optimize}",
            "-g",
            "-ffunction-sections",
            *system._file.cflags,
        )
        self.elf_files: dict[str, Path] = {}
        self.scripts: dict[str, Path] = {}

    def add_hypervisor(self) -> None:
        flags = (
            *self._configured(configuration.hypervisor_macros(self.system)),
            "-mcmse",
            *_STRICT,
        )
        self._link("hypervisor", self._compile("hypervisor", _sources_in(_FIRMWARE / "tzm"), flags))

    def add_guest(self, name: str) -> None:
        partition = self.system._file.partitions[name]
        guests = _FIRMWARE / "guests"
        flags = self._configured(configuration.guest_macros(self.system, name)) + _includes(
            guests / "runtime"
        )
        ours = _sources_in(guests / "runtime")
        objects = []
        if partition.os == "freertos":
            kernel = (
                *_includes(_KERNEL / "include", _PORT, guests / "freertos"),
                f"-DGUEST_IS_SECURE={int(partition.secure)}",
            )
            objects = self._compile(f"partitions.{name}", _KERNEL_SOURCES, self.flags + kernel)
            flags += kernel
            ours += _sources_in(guests / "freertos")
        if partition.program:
            program = PROGRAMS / f"{partition.program}.c"
            ours += [program, *program.parent.glob("common.c")]
        theirs = [self.system._document.path.parent / source for source in partition.sources]
        objects += self._compile(f"partitions.{name}.program", ours, flags + _STRICT)
        objects += self._compile(f"partitions.{name}.sources", theirs, flags)
        self._link(name, objects)

    def finish(self) -> Firmware:
        """Adds the loader, which carries the images that run from RAM."""
        layout = self.system._layout
        start = layout["loader", "code"]
        in_place = [name for name in self.elf_files if layout[name, "code"].memory == start.memory]
        payloads = {}
        for name, elf in self.elf_files.items():
            if name not in in_place:
                address = layout[name, "code"].address
                payloads[address | SECURE_ALIAS] = str(
                    store(f"{name}.bin", _flatten(read_image(elf), address))
                )
        flags = self._configured(configuration.loader_macros(self.system, payloads))
        used = max(region.end for region in layout.values() if region.memory == start.memory)
        window = self.system.board._file_of(MuscaFile).memories[start.memory].mapped_size
        objects = self._compile("board", _sources_in(_FIRMWARE / "boot"), flags)
        self._link("loader", objects, spare_address=start.address + used, spare_size=window - used)

        flash = IntelHex()
        for name in (*in_place, "loader"):
            for address, content in read_image(self.elf_files[name]).segments:
                flash.puts(address & ~SECURE_ALIAS, content)
        text = io.StringIO()
        flash.write_hex_file(text)
        return Firmware(store("flash.hex", text.getvalue().encode()), self.elf_files, self.scripts)

    def _configured(self, macros: configuration.Macros) -> tuple[str, ...]:
        header = store("system.h", configuration.header(macros).encode())
        return self.flags + _includes(header.parent, _FIRMWARE / "drivers", _FIRMWARE / "tzm")

    def _compile(self, place: str, sources: Iterable[Path], flags: tuple[str, ...]) -> list[Path]:
        try:
            return [compile_source(source, flags) for source in sources]
        except ToolError as error:
            raise self.system._document.error(place, f"it does not compile:\n{error}") from None

    def _link(self, name: str, objects: Sequence[Path], **values: int) -> None:
        regions = {r.part: r for r in self.system._layout.values() if r.owner == name}
        for part, region in regions.items():
            values |= {f"{part}_address": region.address, f"{part}_size": region.size}
        template = PACKAGE / "templates" / ("loader.ld" if name == "loader" else "image.ld")
        script = Template(template.read_text()).substitute({k: hex(v) for k, v in values.items()})
        self.scripts[name] = store(f"{name}.ld", script.encode())
        try:
            self.elf_files[name] = link(name, objects, self.scripts[name])
        except ToolError as error:
            overflow = re.search(r"region `(\w+)' overflowed by (\d+) byte", str(error))
            if overflow is None:
                place, cause = (
                    regions["code"].place.removesuffix(".code"),
                    f"it does not link:\n{error}",
                )
            elif overflow[1] == "SPARE":
                place, cause = (
                    "partitions",
                    f"the images need {overflow[2]} bytes more flash than the board maps",
                )
            else:
                region = regions[overflow[1].lower()]
                place = f"{region.place}.size"
                cause = (
                    f"the {region.part} does not fit: it needs {region.size + int(overflow[2])} "
                    f"bytes, and has {region.size}"
                )
            raise self.system._document.error(place, cause) from None
