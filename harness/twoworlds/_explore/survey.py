"""One run of a system as its file has it, to learn what each image needs and what is hot."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from elftools.elf.elffile import ELFFile

from twoworlds._firmware import Immovable
from twoworlds._images import Symbol, read_image
from twoworlds._machine import Machine
from twoworlds._measure import measure, probes_of
from twoworlds._system import System, build

_HOT_FUNCTIONS = 12
HOT_BYTES = 4096


@dataclass(frozen=True)
class Footprint:
    sections: dict[str, range]  # their addresses
    symbols: dict[str, Symbol]
    hottest: list[str]

    def size(self, *sections: str) -> int:
        return sum(len(self.sections.get(name, ())) for name in sections)

    def size_of(self, *symbols: str) -> int:
        return sum(self.symbols[name].size for name in symbols if name in self.symbols)


class Survey:
    def __init__(self, system: System) -> None:
        firmware = build(system)
        probes = probes_of(system, firmware)
        self.machine = Machine.from_system(system)
        profile = measure(self.machine, probes, system._file.measure, profile=True)["functions"]
        self.images = {}
        for name, path in firmware.elf_files.items():
            sections = {
                section.name: range(section["sh_addr"], section["sh_addr"] + section["sh_size"])
                for section in ELFFile(io.BytesIO(path.read_bytes())).iter_sections()
            }
            symbols = {symbol.name: symbol for symbol in read_image(path).symbols()}
            marked = {probe.symbol for probe in probes if probe.image == name}
            rows = [row for row in profile if row["image"] == name and row["size"]]
            self.images[name] = Footprint(sections, symbols, _hottest(rows, marked))

    def stack_used(self, image: str) -> int:
        """RAM is zero at power-on, so the stack has been as deep as its lowest other byte."""
        footprint = self.images[image]
        bottom, top = footprint.sections[".stack"].start, footprint.symbols["stack_top"].address
        return len(self.machine.read(bottom, top - bottom).lstrip(b"\0"))


def _hottest(rows: list[dict[str, Any]], marked: set[str]) -> list[str]:
    """What is marked comes first, since an idle loop would crowd it out."""
    sizes: dict[str, int] = {}
    for row in sorted(rows, key=lambda row: (row["function"] not in marked, -row["cycles"])):
        plain = row["function"].replace(".", "_")
        fits = len(sizes) < _HOT_FUNCTIONS and sum(sizes.values()) + row["size"] <= HOT_BYTES
        if fits and plain.isidentifier() and plain.isascii() and not plain.endswith("_veneer"):
            sizes[row["function"]] = row["size"]
    return list(sizes)


def movable(functions: list[str], system_with: Callable[[list[str]], System]) -> list[str]:
    """Only the linker can tell which are in sections of their own."""
    while functions:
        try:
            build(system_with(functions))
            break
        except Immovable as refusal:
            functions = [name for name in functions if name != refusal.function]
    return functions
