"""Gives each part of each image an address."""

from dataclasses import dataclass
from typing import Self

from twoworlds._board import Board
from twoworlds._board_musca_a import SECURE_ALIAS, Memory, MuscaFile
from twoworlds._document import Document
from twoworlds._errors import suggest
from twoworlds._layout import Layout, Region, place_of
from twoworlds._system_file import Interrupt
from twoworlds._tzm.system_file import Placement, SystemFile, problems
from twoworlds._units import format_size

LOADER_BYTES = 1024
# Enough for a vector table, and keeps an image's place in the cache wherever it goes.
_ALIGNMENT = 1024


@dataclass(frozen=True)
class Design:
    file: SystemFile
    board: MuscaFile
    layout: Layout

    @staticmethod
    def read(document: Document) -> SystemFile:
        return document.validate(SystemFile)

    @classmethod
    def of(cls, document: Document, board: Board) -> Self:
        file, musca = cls.read(document), board._file_of(MuscaFile)
        document.refuse(problems(file, musca))
        return cls(file, musca, _lay_out(document, file, musca))

    def interrupts(self, name: str) -> dict[str, Interrupt]:
        partition = self.file.partitions[name]
        lines = {str(irq): irq for irq in partition.irqs(self.board)}
        lines |= {d: irq for d in partition.devices for irq in self.board.devices[d].irqs[:1]}
        handled = {key: Interrupt(irq, f"irq{irq}_handler") for key, irq in lines.items()}
        shared = not partition.secure and len(self.file.guests_on(partition.core)) > 1
        return {"tick": Interrupt(-1, "SysTick_Handler", shared), **handled}


def granule(memory: Memory, secure: bool) -> int:
    """Regions start at multiples of this."""
    return max(_ALIGNMENT, memory.mpc.block if memory.mpc and not secure else 0)


def _lay_out(document: Document, file: SystemFile, board: MuscaFile) -> Layout:
    """Regions with an offset go there. The rest take the first gap that fits, in order."""
    flash_name, flash = next((n, m) for n, m in board.memories.items() if m.kind == "flash")
    if board.boot_vector != flash.base + SECURE_ALIAS:
        raise document.error(
            "board", "firmware is built for boards that boot from the start of flash"
        )
    requests = [("loader", "code", True, Placement(memory=flash_name, size=LOADER_BYTES, offset=0))]
    if file.hypervisor:
        requests.append(("hypervisor", "code", True, file.hypervisor.code))
        requests.append(("hypervisor", "data", True, file.hypervisor.data))
    for name, partition in file.partitions.items():
        requests += [(name, p, partition.secure, w) for p, w in partition.placements().items()]

    layout: Layout = {}
    for owner, part, secure, wish in sorted(requests, key=lambda r: r[3].offset is None):
        try:
            layout[owner, part] = _fit(owner, part, secure, wish, board, list(layout.values()))
        except _Misfit as misfit:
            raise document.error(
                f"{place_of(owner)}.{part}.{misfit.args[0]}", misfit.args[1]
            ) from None
    return layout


class _Misfit(Exception):
    """The key to blame, and the cause."""


def _fit(
    owner: str, part: str, secure: bool, wish: Placement, board: MuscaFile, placed: list[Region]
) -> Region:
    memory = board.memories.get(wish.memory)
    if memory is None:
        raise _Misfit(
            "memory", f"unknown memory {wish.memory!r}; {suggest(wish.memory, board.memories)}"
        )
    if part in ("data", "stack") and memory.kind == "flash":
        raise _Misfit("memory", f"{wish.memory} is flash, which cannot be written")
    if (owner, part) == ("hypervisor", "code") and memory.base >= 0x4000_0000:
        raise _Misfit("memory", "the IDAU allows its gateway only below 0x4000_0000")
    alignment = granule(memory, secure)
    if memory.mpc and not secure:
        for key, value in (("offset", wish.offset or 0), ("size", wish.size)):
            if value % memory.mpc.block:
                raise _Misfit(
                    key,
                    f"the MPC of {wish.memory} cannot express this boundary: {value:#x} is not a "
                    f"multiple of its {format_size(memory.mpc.block)} block",
                )

    neighbours = sorted((r for r in placed if r.memory == wish.memory), key=lambda r: r.offset)
    offset = wish.offset or 0
    if offset % alignment:
        raise _Misfit("offset", f"it must be a multiple of {format_size(alignment)}")
    for other in neighbours:
        if offset < other.end and other.offset < offset + wish.size:
            if wish.offset is not None:
                raise _Misfit(
                    "offset",
                    f"it overlaps {other.place}, "
                    f"at {other.offset:#x}-{other.end - 1:#x} of {wish.memory}",
                )
            offset = -(-other.end // alignment) * alignment
    if offset + wish.size > memory.mapped_size:
        taken = "".join(f"; {r.place} takes {format_size(r.size)}" for r in neighbours)
        raise _Misfit(
            "size",
            f"{format_size(wish.size)} at {offset:#x} does not fit in the "
            f"{format_size(memory.mapped_size)} of {wish.memory}{taken}",
        )
    address = memory.base + offset + (SECURE_ALIAS if secure else 0)
    return Region(owner, part, secure, wish.memory, offset, wish.size, address)
