"""Gives the hypervisor and each partition their memory."""

from dataclasses import dataclass, replace
from typing import Self

from twoworlds._board import Board
from twoworlds._board_zynq7000 import ZynqFile
from twoworlds._document import Document
from twoworlds._layout import Layout, Region
from twoworlds._system_file import Interrupt
from twoworlds._units import format_size
from twoworlds._urtz import objects
from twoworlds._urtz.checks import problems
from twoworlds._urtz.system_file import SLICE_BYTES, SLICES, SystemFile

_KIB, _MIB = 1 << 10, 1 << 20
SEGMENT = 64 * _MIB
TASK_BASE = SEGMENT  # where every task sees its memory
_TASK_MEMORY = 32 * _MIB  # the top half of segment 0

# The OCM's first bank is left to the FSBL, which loads the next two.
_FSBL = Region("fsbl", "memory", True, "ocm", 0, 64 * _KIB, 0)
_SLICES = Region("hypervisor", "slices", True, "ocm", 192 * _KIB, SLICES * SLICE_BYTES, 0xFFFF_0000)
_HYPERVISOR = (
    Region("hypervisor", "kernel", True, "ocm", 64 * _KIB, 128 * _KIB, 0x1_0000),
    Region("hypervisor", "code_copy", True, "ddr", _MIB, 64 * _KIB, _MIB),
    Region("hypervisor", "pools", True, "ddr", 0x11_0000, 4 * _MIB - 0x11_0000, 0x11_0000),
    Region("hypervisor", "images", True, "ddr", 4 * _MIB, 28 * _MIB, 4 * _MIB),
)


@dataclass(frozen=True)
class Design:
    file: SystemFile
    board: ZynqFile
    layout: Layout

    @staticmethod
    def read(document: Document) -> SystemFile:
        return document.validate(SystemFile)

    @classmethod
    def of(cls, document: Document, board: Board) -> Self:
        file, zynq = cls.read(document), board._file_of(ZynqFile)
        document.refuse(problems(file, zynq))
        regions = [*(_HYPERVISOR if file.hypervisor else ()), *_tasks(document, file)]
        regions += _slices(file) + _banks(file, zynq)
        regions += [_FSBL] if file.boot else []
        regions += _guests(document, file, zynq.memories.ddr.size)
        if zynq.memories.ddr.size < SEGMENT:
            raise document.error("board", "the hypervisor needs the first 64 MiB of DDR")
        return cls(file, zynq, {(region.owner, region.part): region for region in regions})

    def base(self, name: str) -> int:
        """Where a partition sees its memory."""
        is_guest = self.file.partitions[name].is_guest
        return self.layout[name, "memory"].address if is_guest else TASK_BASE

    def own_slices(self, name: str) -> int:
        """Those that hold a guest's `ocm`, one bit each."""
        region = self.layout.get((name, "ocm"), _SLICES)
        first = (region.offset - _SLICES.offset) // SLICE_BYTES
        return (1 << self.file.partitions[name].ocm_slices) - 1 << first

    def interrupts(self, name: str) -> dict[str, Interrupt]:
        partition, devices = self.file.partitions[name], objects.devices(self.board)
        lines = {device: irq for device in partition.devices for irq in devices[device].irqs[:1]}
        lines |= {str(irq): irq for device in partition.devices for irq in devices[device].irqs}
        found = {key: Interrupt(irq) for key, irq in lines.items()}
        if partition.is_guest:
            guests = sum(other.is_guest for other in self.file.partitions.values())
            found["tick"] = Interrupt(
                devices[partition.tick_timer].irqs[0],
                "FreeRTOS_Tick_Handler" if partition.os == "freertos" else None,
                shared=guests > 1 and partition.tick_timer not in partition.devices,
            )
        return found


def _slices(file: SystemFile) -> list[Region]:
    """Guests take their own from the top. The kernel hands out the rest."""
    regions, left = [], _SLICES.size
    for name, guest in file.partitions.items():
        if guest.ocm:
            left -= guest.ocm.size
            offset, address = _SLICES.offset + left, _SLICES.address + left
            regions.append(
                Region(name, "ocm", not file.hypervisor, "ocm", offset, guest.ocm.size, address)
            )
    return regions + ([replace(_SLICES, size=left)] if file.hypervisor and left else [])


def _banks(file: SystemFile, board: ZynqFile) -> list[Region]:
    banks, secure = board.memories.banks, not file.hypervisor
    return [
        Region(name, "bank", secure, bank.memory, 0, bank.size, banks[bank.memory].base)
        for name, guest in file.partitions.items()
        if (bank := guest.bank)
    ]


def _tasks(document: Document, file: SystemFile) -> list[Region]:
    regions, address = [], SEGMENT - _TASK_MEMORY
    for name, task in file.partitions.items():
        if task.is_guest:
            continue
        size, place = task.size or _MIB, f"partitions.{name}.size"
        if size % _MIB:
            raise document.error(place, "a task has whole pages of 1 MiB")
        if address + size > SEGMENT:
            raise document.error(place, f"the tasks have {format_size(_TASK_MEMORY)} between them")
        regions.append(Region(name, "memory", True, "ddr", address, size, address))
        address += size
    return regions


def _guests(document: Document, file: SystemFile, ddr_size: int) -> list[Region]:
    """Those with a `segment` go there. The rest take the first gap that fits, in order."""
    owners: dict[int, str] = {}
    regions = []
    guests = [(name, guest) for name, guest in file.partitions.items() if guest.is_guest]
    for name, guest in sorted(guests, key=lambda entry: entry[1].segment is None):
        size, place = guest.size or SEGMENT, f"partitions.{name}"
        if size % SEGMENT:
            raise document.error(f"{place}.size", "TrustZone divides DDR into segments of 64 MiB")
        first, count = guest.segment or 1, size // SEGMENT
        for segment, owner in sorted(owners.items()):
            if first <= segment < first + count:
                if guest.segment is not None:
                    raise document.error(
                        f"{place}.segment", f"it overlaps {owner}, which has segment {segment}"
                    )
                first = segment + 1
        address = first * SEGMENT
        if address + size > ddr_size:
            raise document.error(
                f"{place}.{'size' if guest.segment is None else 'segment'}",
                f"{format_size(size)} from segment {first} does not fit in the board's "
                f"{format_size(ddr_size)} of DDR, whose segment 0 is always Secure",
            )
        owners |= dict.fromkeys(range(first, first + count), name)
        regions.append(Region(name, "memory", not file.hypervisor, "ddr", address, size, address))
    return regions
