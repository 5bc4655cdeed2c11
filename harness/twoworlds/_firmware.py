"""A system's images, and what building them takes on any board."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from twoworlds._board import Board
from twoworlds._document import PACKAGE, Document, read_file
from twoworlds._errors import InputError
from twoworlds._images import Image, read_image
from twoworlds._layout import Region, place_of
from twoworlds._limits import LARGEST_IMAGE
from twoworlds._output import write_together
from twoworlds._system_file import PRECOMPILED, Build, Program
from twoworlds._toolchain import AARCH32, ToolError, compile_source, link, store

FIRMWARE = PACKAGE / "firmware"
FREERTOS = PACKAGE / "freertos"
_FREERTOS_SOURCES = ("tasks.c", "queue.c", "list.c", "portable/MemMang/heap_4.c")
STRICT = ("-Wall", "-Wextra", "-Werror")

Flags = tuple[str, ...]
Macros = Mapping[str, int | str]
Segments = list[tuple[int, bytes]]


@dataclass(frozen=True)
class Firmware:
    """A built system. `flash` is all that a board needs; the ELF files add the symbols."""

    flash: Path
    elf_files: dict[str, Path]
    linker_scripts: dict[str, Path]
    # For images that run at virtual addresses: what to add to get physical ones.
    relocations: dict[str, int] = field(default_factory=dict)
    # For a secure boot: the system's board, with the fuses that go with the image.
    board: Board | None = field(default=None, repr=False)
    warning: str = ""  # about its keys
    regions: tuple[Region, ...] = field(default=(), repr=False)

    def save(self, folder: str | Path) -> None:
        write_together(Path(folder), self._files())

    def _files(self) -> dict[str, bytes]:
        """The image comes last."""
        others = {*self.elf_files.values(), *self.linker_scripts.values()} - {self.flash}
        return {path.name: path.read_bytes() for path in (*sorted(others), self.flash)}


def includes(*folders: Path) -> Flags:
    return tuple(f"-I{folder}" for folder in folders)


def sources_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.[cS]"))


def braces(items: Iterable[object]) -> str:
    return (
        "{" + ", ".join(hex(item) if isinstance(item, int) else str(item) for item in items) + "}"
    )


def header(macros: Macros) -> Path:
    """A folder with the "system.h" of one image: all that its code needs to know of the system."""
    lines = (
        f"#define {name} {int(value) if isinstance(value, int) else value}\n"
        for name, value in macros.items()
    )
    text = "/* Generated from the system file. */\n#pragma once\n" + "".join(lines)
    return store("system.h", text.encode()).parent


def contents(image: Image, base: int, size: int = 1 << 32) -> bytes:
    """What an image loads into a range, up to its last byte there."""
    flat = bytearray()
    for address, content in sorted(image.segments):
        if inside := content[max(0, base - address) : max(0, base + size - address)]:
            flat += bytes(max(0, address - base) - len(flat)) + inside
    return bytes(flat)


def flatten(elf: Path, base: int) -> Path:
    return store(f"{elf.stem}.bin", contents(read_image(elf), base))


def sections_of(functions: Iterable[str]) -> str:
    """For a linker script. GCC puts some, such as main, under a prefix like ".text.startup"."""
    return " ".join(f"*(.text.{name} .text.*.{name})" for name in functions)


class Immovable(InputError):
    """A function that a system file places by its name is not where it should be."""

    function = ""


class Builder:
    """Compiles and links, and blames each failure on a key of the system file."""

    gcc = AARCH32

    def __init__(self, document: Document, file: Build) -> None:
        self.document = document
        self.flags = (f"-{file.optimize}", "-g", "-ffunction-sections", *file.cflags)
        self.elf_files: dict[str, Path] = {}
        self.scripts: dict[str, Path] = {}

    def overflow(self, image: str, region: str, excess: int) -> tuple[str, str]:
        """The place and the cause, when a region of a linker script is too small."""
        raise NotImplementedError

    def compile(self, place: str, sources: Iterable[Path], flags: Flags) -> list[Path]:
        try:
            return [compile_source(source, flags, self.gcc) for source in sources]
        except ToolError as error:
            raise self.document.error(place, f"it does not compile:\n{error}") from None

    def compile_freertos(self, name: str, port: Path, flags: Flags) -> list[Path]:
        sources = [FREERTOS / source for source in _FREERTOS_SOURCES]
        sources += sorted(port.glob("port*.[cS]"))
        return self.compile(f"partitions.{name}", sources, flags)

    def compile_program(
        self, name: str, program: Program, ours: Iterable[Path], flags: Flags
    ) -> list[Path]:
        """Warnings are errors in our sources, but not in the user's."""
        folder = self.document.path.parent
        theirs = [folder / source for source in program.sources]
        objects = self.compile(f"{place_of(name)}.program", ours, flags + STRICT)
        flags += includes(*(folder / included for included in program.include_folders))
        for path in theirs:
            if path.suffix in PRECOMPILED:
                objects.append(store(path.name, read_file(path, LARGEST_IMAGE)))
            else:
                objects += self.compile(f"{place_of(name)}.sources", [path], flags)
        return objects

    def carry(self, segments: Segments, flags: Flags) -> tuple[list[Path], str]:
        """An object with these bytes, and the lines of a linker script that place them."""
        source, sections = "", ""
        for address, content in sorted(segments):
            name = f".at_{address:08x}"
            source += f'.section {name}, "a"\n.incbin "{store("carried.bin", content)}"\n'
            sections += f"    {name} {address:#x} : {{ KEEP(*({name})) }}\n"
        return self.compile("hypervisor", [store("carried.s", source.encode())], flags), sections

    def check_moved(self, functions: Sequence[str], region: Region) -> None:
        """The linker says nothing of a name that it cannot find."""
        if not functions:
            return
        symbols = read_image(self.elf_files[region.owner]).symbols()
        for name in functions:
            addresses = [symbol.address for symbol in symbols if symbol.name == name]
            if not addresses:
                cause = f"the image has no function {name!r}; it may be unused, or inlined"
            elif not any(0 <= address - region.address < region.size for address in addresses):
                cause = f"{name!r} cannot be moved: it is not a function in a section of its own"
            else:
                continue
            refusal = Immovable(str(self.document.error(f"{region.place}.functions", cause)))
            refusal.function = name
            raise refusal

    def link(
        self, name: str, objects: Sequence[Path], flags: Flags, template: str, **values: int | str
    ) -> None:
        text = Template((PACKAGE / "templates" / template).read_text())
        script = text.substitute(
            {k: v if isinstance(v, str) else hex(v) for k, v in values.items()}
        )
        self.scripts[name] = store(f"{name}.ld", script.encode())
        try:
            self.elf_files[name] = link(name, objects, self.scripts[name], flags, self.gcc)
        except ToolError as error:
            overflow = re.search(r"region `(\w+)' overflowed by (\d+) byte", str(error))
            if overflow is None:
                raise self.document.error(place_of(name), f"it does not link:\n{error}") from None
            raise self.document.error(*self.overflow(name, overflow[1], int(overflow[2]))) from None
