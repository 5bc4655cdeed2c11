"""ELF, Intel HEX, BOOT.BIN and raw files, as bytes at physical addresses."""

import functools
import io
import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection
from intelhex import IntelHex, IntelHexError

from twoworlds import _boot_image
from twoworlds._architecture import AARCH32, AARCH64, PHYSICAL_END, Architecture
from twoworlds._document import exists, read_file
from twoworlds._errors import InputError
from twoworlds._limits import LARGEST_HEX, LARGEST_IMAGE, check_size
from twoworlds._units import parse_size

_EXECUTABLE = 4  # a section's flag
_OBJECT, _FUNCTION, _FILE = 1, 2, 4  # a symbol's types
_STRETCH = re.compile(r"(\$[atxd])(\.|$)")  # Linux gives those of its EL2 code a prefix
_LONGEST_NAME = 4096
_ELF_MAGIC = b"\x7fELF"
# What pyelftools raises on a damaged file is not limited to its own errors.
_DAMAGE = (ELFError, ValueError, OverflowError, AssertionError, KeyError, IndexError, TypeError)


@dataclass(frozen=True)
class Symbol:
    name: str
    address: int
    size: int
    code_end: int | None  # of its section, if it names code


@dataclass(frozen=True)
class Image:
    name: str
    segments: list[tuple[int, bytes]]
    entry: int | None = None
    elf: bytes | None = None
    # Of an ELF file's segments: the address at which each runs, where it is loaded, and its size.
    spans: tuple[tuple[int, int, int], ...] = ()

    @property
    def boots(self) -> bool:
        """Whether it puts a BOOT.BIN in a Zynq's flash."""
        return any(
            0 <= address - _boot_image.FLASH_BASE < _boot_image.FLASH_WINDOW
            and _boot_image.is_boot_image(content)
            for address, content in self.segments
        )

    def physical(self, address: int) -> int:
        """Only an address too wide to be physical is known to be mapped, and not copied to."""
        for start, load, size in self.spans if address >= PHYSICAL_END else ():
            if 0 <= address - start < size:
                return load + address - start
        return address

    def bytes_at(self, address: int, length: int) -> bytes:
        """At most so many of those that run there."""
        for start, load, size in self.spans:
            if 0 <= address - start < size:
                return dict(self.segments).get(load, b"")[
                    address - start : address - start + length
                ]
        return b""

    def symbols(self) -> list[Symbol]:
        return [symbol for symbol in self._table() if not _STRETCH.search(symbol.name)]

    def stretches(self) -> list[tuple[int, str]]:
        """In order, where an assembler has marked the start of some kind of code, or of data."""
        return sorted((s.address, m[1]) for s in self._table() if (m := _STRETCH.search(s.name)))

    def _table(self) -> list[Symbol]:
        try:
            return _symbols_in(self.elf) if self.elf else []
        except (*_DAMAGE, struct.error) as error:
            raise InputError(f"{self.name}: its symbol table is damaged: {error}") from None


@functools.lru_cache(16)
def _symbols_in(content: bytes) -> list[Symbol]:
    """Reading them can take as long as a short run, and the points of a sweep share images."""
    elf = ELFFile(io.BytesIO(content))
    table = elf.get_section_by_name(".symtab")
    if not isinstance(table, SymbolTableSection):
        return []
    code = {
        n: range(section["sh_addr"], section["sh_addr"] + section["sh_size"])
        for n, section in enumerate(elf.iter_sections())
        if section["sh_flags"] & _EXECUTABLE
    }
    symbols = []
    for name, value, size, kind, section in _entries(table, content):
        # The linker gives the labels of an empty section to another, wherever that lies.
        span = code.get(section, range(0))
        code_end = span.stop if value in span and kind != _OBJECT else None
        if name and kind != _FILE:
            symbols.append(Symbol(name, value & ~(kind == _FUNCTION), size, code_end))
    return symbols


def _entries(table: SymbolTableSection, content: bytes) -> Iterator[tuple[str, int, int, int, int]]:
    """A name, a value, a size, a type and a section. pyelftools would take seconds for Linux's."""
    start, names = table["sh_offset"], table.stringtable["sh_offset"]
    entries = content[start : start + table["sh_size"]]
    if len(entries) != table["sh_size"]:
        raise ValueError("it ends beyond the file")
    wide = table.elffile.elfclass == 64
    for name, *fields in struct.iter_unpack("<IBxHQQ" if wide else "<IIIBxH", entries):
        value, size, info, section = fields[2:] + fields[:2] if wide else fields
        first = names + name
        text = content[first : first + _LONGEST_NAME].partition(b"\0")[0]
        yield text.decode(errors="replace"), value, size, info & 0xF, section


def read_image(source: str | Path, architecture: Architecture | None = None) -> Image:
    """An ELF file, an Intel HEX file, a BOOT.BIN, or FILE@ADDRESS.

    Give the `architecture` if it is to be loaded, and not only looked into.
    """
    name, at, address = str(source).rpartition("@")
    if at and not exists(source):
        try:
            base = parse_size(address)
        except ValueError:
            raise InputError(
                f"{source}: {address!r} is not an address such as 0x10200000"
            ) from None
        image = Image(name, [(base, read_file(Path(name), LARGEST_IMAGE))], base)
    else:
        content = read_file(Path(source), LARGEST_IMAGE)
        text = content.removeprefix(b"\xef\xbb\xbf")
        if content.startswith(_ELF_MAGIC):
            image = _read_elf(str(source), content, architecture)
        elif _boot_image.is_boot_image(content):
            _check_whole(str(source), content, _boot_image.parts(content))
            image = Image(str(source), [(_boot_image.FLASH_BASE, content)])
        elif text.lstrip().startswith(b":"):
            image = _read_hex(str(source), text)
        else:
            raise InputError(
                f"{source}: not ELF, Intel HEX or a BOOT.BIN; give a raw image as FILE@ADDRESS"
            )
    if not any(content for _, content in image.segments):
        raise InputError(f"{image.name}: it holds nothing to load")
    return image


def _check_header(name: str, elf: ELFFile, architecture: Architecture | None) -> None:
    wanted = architecture or (AARCH64 if elf.elfclass == 64 else AARCH32)
    found = (elf["e_machine"], elf.elfclass, elf.little_endian)
    if found != (wanted.elf_machine, wanted.bits, True):
        order = "little" if elf.little_endian else "big"
        raise InputError(
            f"{name}: ELF header: it is for {elf.elfclass}-bit {order}-endian "
            f"{elf.get_machine_arch()}, and this board runs "
            f"{wanted.bits}-bit little-endian {wanted.elf_name}"
        )
    # Linux is linked as position-independent, and its symbols are of use all the same.
    if elf["e_type"] != "ET_EXEC" and (architecture or elf["e_type"] != "ET_DYN"):
        raise InputError(f"{name}: ELF header: it is {elf['e_type']}, not a linked executable")


def _read_elf(name: str, content: bytes, architecture: Architecture | None) -> Image:
    try:
        elf = ELFFile(io.BytesIO(content))
        _check_header(name, elf, architecture)
        ends = {"section table": elf["e_shoff"] + elf["e_shnum"] * elf["e_shentsize"]}
        segments, spans, total = [], [], 0
        for number in range(elf.num_segments()):
            header = elf._get_segment_header(number)
            if header["p_type"] != "PT_LOAD":
                continue
            spans.append((header["p_vaddr"], header["p_paddr"], header["p_memsz"]))
            if header["p_filesz"]:
                end = ends[f"segment {number}"] = header["p_offset"] + header["p_filesz"]
                segments.append((header["p_paddr"], content[header["p_offset"] : end]))
                total += len(segments[-1][1])  # they may all name the same bytes
                check_size(f"{name}: segments 0 to {number}", total, LARGEST_IMAGE)
    except _DAMAGE as error:
        raise InputError(
            f"{name}: ELF headers: truncated or damaged at {len(content)} bytes ({error})"
        ) from None
    _check_whole(name, content, sorted(ends.items(), key=lambda entry: entry[1]))
    image = Image(name, segments, None, content, tuple(spans))
    return replace(image, entry=image.physical(elf["e_entry"]))


def _check_whole(name: str, content: bytes, ends: Iterable[tuple[str, int]]) -> None:
    for part, end in ends:
        if end > len(content):
            raise InputError(
                f"{name}: {part}: truncated; it ends at byte {end}, and the file has {len(content)}"
            )


def _read_hex(name: str, content: bytes) -> Image:
    check_size(name, len(content), LARGEST_HEX)
    lines = [line.strip() for line in content.decode("ascii", errors="replace").splitlines()]
    try:
        parsed = IntelHex(io.StringIO("\n".join(lines)))
    except IntelHexError as error:
        raise InputError(f"{name}: {error}") from None
    if not any(line.upper() == ":00000001FF" for line in lines):
        raise InputError(f"{name}:{len(lines)}: truncated; there is no end-of-file record")
    segments = [(start, parsed.gets(start, end - start)) for start, end in parsed.segments()]
    record = parsed.start_addr or {}
    entry = 16 * record["CS"] + record["IP"] if "CS" in record else record.get("EIP")
    return Image(name, segments, entry)
