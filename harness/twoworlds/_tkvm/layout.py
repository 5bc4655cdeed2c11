"""Where things are on a Juno. Trusted Firmware-A's port decides most of it."""

from dataclasses import dataclass
from typing import Self

from twoworlds._board import Board
from twoworlds._board_juno import JunoFile
from twoworlds._document import Document
from twoworlds._layout import Layout, Region
from twoworlds._system_file import Interrupt
from twoworlds._tkvm.system_file import SystemFile
from twoworlds._units import format_size

_MIB = 1 << 20
_BASES = {"trusted_sram": 0x0400_0000, "flash": 0x0800_0000, "dram": 0x8000_0000}
_BL33 = 0xE000_0000
_TICKS = {"rtos": 29, "normal": 26}
_SHARED_INTERRUPTS = range(32, 224)


def _region(owner: str, part: str, secure: bool, memory: str, address: int, size: int) -> Region:
    return Region(owner, part, secure, memory, address - _BASES[memory], size, address)


# The boot flash is open to both worlds.
PACKAGE = _region("bl1", "package", False, "flash", 0x0800_0000, 16 * _MIB)
LINUX_IMAGE = _region("normal", "image", False, "flash", 0x0900_0000, 0x02EC_0000)
BL1 = _region("bl1", "code", False, "flash", 0x0BEC_0000, _MIB // 8)
_ALWAYS = (
    PACKAGE,
    BL1,
    _region("bl31", "memory", True, "trusted_sram", 0x0400_0000, _MIB // 4),
    _region("rtos", "memory", True, "dram", 0xFF00_0000, 12 * _MIB),
)


@dataclass(frozen=True)
class Design:
    file: SystemFile
    board: JunoFile
    layout: Layout

    @staticmethod
    def read(document: Document) -> SystemFile:
        return document.validate(SystemFile)

    @classmethod
    def of(cls, document: Document, board: Board) -> Self:
        file, juno = cls.read(document), board._file_of(JunoFile)
        document.refuse(file.problems(document.path.parent))
        normal = file.worlds.normal
        bl33 = "loader" if normal.linux else "normal"
        regions = [*_ALWAYS, _region(bl33, "memory", False, "dram", _BL33, 16 * _MIB)]
        if normal.linux:
            memory = _region("normal", "memory", False, "dram", _BASES["dram"], normal.size)
            regions += [LINUX_IMAGE, memory]
        for region in regions:
            bank, base = juno.memories.by_name[region.memory], _BASES[region.memory]
            if bank.base != base or bank.size < region.end:
                needed = f"{format_size(region.end)} of {region.memory} at {base:#010x}"
                raise document.error("board", f"Trusted Firmware-A's port needs {needed}")
        return cls(file, juno, {(region.owner, region.part): region for region in regions})

    def interrupts(self, name: str) -> dict[str, Interrupt]:
        """Either world may attach any of the board's."""
        lines = {str(number): Interrupt(number) for number in _SHARED_INTERRUPTS}
        if name == "normal" and self.file.worlds.normal.linux:
            return lines
        return {"tick": Interrupt(_TICKS[name], "tick_handler")} | lines
