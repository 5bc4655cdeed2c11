"""The code in a machine's memory, as Capstone reads it, with the images' symbols."""

import bisect
from contextlib import suppress
from typing import NamedTuple

import capstone

from twoworlds._architecture import PHYSICAL_END, Architecture
from twoworlds._core import Platform
from twoworlds._display import table
from twoworlds._errors import InputError
from twoworlds._memory import Memory
from twoworlds._symbols import Located, Symbols

_USUAL_COUNT = 8
_MOST = 2000
# The symbols with which an assembler marks each stretch. AArch64 code counts as Arm's.
_ARM, _THUMB, _DATA = "$a", "$t", "$d"
_IT = 0xBF00  # with the IT state in its low byte, it is an IT instruction for the rest of a block


class Instruction(NamedTuple):
    address: int
    content: bytes
    text: str
    place: str  # such as "main+0x12"


class Disassembly(list[Instruction]):
    """It shows an arrow at the core's next instruction."""

    def __init__(self, instructions: list[Instruction], pc: int) -> None:
        super().__init__(instructions)
        self._pc = pc

    def __repr__(self) -> str:
        width = max((len(line.place) for line in self), default=0)
        return "\n".join(f"{a:2} {b}  {c:{width}}  {d}" for a, b, c, d in self._rows())

    def _repr_html_(self) -> str:
        return table("", self._rows())

    def _rows(self) -> list[tuple[str, str, str, str]]:
        return [
            ("=>" if line.address == self._pc else "", f"{line.address:#010x}", *line[:1:-1])
            for line in self
        ]


class Disassembler:
    def __init__(
        self, platform: Platform, architecture: Architecture, symbols: Symbols, core: int
    ) -> None:
        self._platform = platform
        self._architecture = architecture
        self._virtual = Memory(platform, core, architecture.bits)
        self._symbols = symbols
        self._core = core
        values = platform.core_registers(core)
        self._pc, self._secure = values["pc"], bool(values["secure"])
        self._state = _THUMB if architecture.in_thumb(values) else _ARM
        self._it_state = architecture.it_state(values)

    def __call__(self, start: Located | int | None, count: int | None) -> Disassembly:
        """A symbol is read where its image lies, if that is memory; the rest through the core."""
        if count is not None and not 0 < count <= _MOST:
            raise InputError(f"cannot show {count} instructions; choose 1 to {_MOST}")
        if isinstance(start, Located):
            address, offset = start.symbol.address, start.physical - start.symbol.address
            end = start.end if count is None and start.symbol.size else None
        else:
            address, end = self._pc if start is None else start & ~1, None
            offset = self._translated(address) - address
        count = min((end - address + 1) // 2, _MOST) if end else count or _USUAL_COUNT
        lines = self._read(address, offset, count, isinstance(start, Located))
        return Disassembly([line for line in lines if not end or line.address < end], self._pc)

    def _translated(self, address: int) -> int:
        self._virtual.read(address, 2)  # or say why not
        return self._platform.physical(self._core, address) or 0

    def _read(self, address: int, offset: int, count: int, named: bool) -> list[Instruction]:
        secure = self._secure or named
        owner = self._symbols.function_at(address, secure, address + offset)
        marks = self._symbols.loaded[owner.image].stretches() if owner else []
        if named and address + offset < PHYSICAL_END and self._platform.read(address + offset, 2):
            memory, start = Memory(self._platform), address + offset
        else:
            memory, start = self._virtual, address
        code = memory.read(start, 2)
        with suppress(InputError):  # memory may end
            while len(code) < 4 * count:
                code += memory.read(start + len(code), 2)

        def place(at: int) -> str:
            found = self._symbols.function_at(at, secure, at + offset)
            if found is None:
                return ""
            beyond = at - found.symbol.address
            return f"{found.name}+{beyond:#x}" if beyond else found.name

        lines: list[Instruction] = []
        while code and len(lines) < count:
            state, length = self._stretch(address, marks)
            for size, text, target in self._decode(code[:length], address, state):
                note = f"  <{place(target)}>" if target is not None and place(target) else ""
                lines.append(Instruction(address, code[:size], text + note, place(address)))
                address, code = address + size, code[size:]
        return lines[:count]

    def _stretch(self, address: int, marks: list[tuple[int, str]]) -> tuple[str, int | None]:
        """What lies at an address, and for how many bytes."""
        after = bisect.bisect_right(marks, address, key=lambda mark: mark[0])
        state = marks[after - 1][1] if after and address != self._pc else self._state
        return state, marks[after][0] - address if after < len(marks) else None

    def _decode(self, code: bytes, address: int, state: str) -> list[tuple[int, str, int | None]]:
        """At least one line: its size, its text, and where it branches to."""
        decoder = self._architecture.decoder(state == _THUMB)
        decoder.detail = True
        in_block = address == self._pc and self._it_state & 0xF
        prefix = (_IT | self._it_state).to_bytes(2, "little") if in_block else b""
        lines = []
        for found in [] if state == _DATA else decoder.disasm(prefix + code, address - len(prefix)):
            relative = found.group(capstone.CS_GRP_BRANCH_RELATIVE)
            target = found.operands[-1].imm % (1 << self._architecture.bits) if relative else None
            if found.address >= address:
                lines.append((found.size, f"{found.mnemonic} {found.op_str}".strip(), target))
        if lines:
            return lines
        wide = state != _THUMB or (len(code) >= 4 and code[1] >= 0xE8)
        datum = code[: 4 if wide and len(code) >= 4 else min(2, len(code))]
        directive = {4: ".word", 2: ".short", 1: ".byte"}[len(datum)]
        value = int.from_bytes(datum, "little")
        return [(len(datum), f"{directive} {value:#0{2 + 2 * len(datum)}x}", None)]
