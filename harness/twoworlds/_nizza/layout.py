"""Gives the kernel, each task and each VM their memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from twoworlds._board import Board
from twoworlds._board_zynq7000 import ZynqFile
from twoworlds._document import Document
from twoworlds._layout import Layout, Region
from twoworlds._nizza.checks import ETHERNET, check_linux_programs, problems
from twoworlds._nizza.system_file import CONSOLE, Partition, SystemFile, vmm_of
from twoworlds._system_file import Interrupt
from twoworlds._units import format_size
from twoworlds._urtz import objects
from twoworlds._urtz.layout import SEGMENT

_MIB = 1 << 20
_KERNEL = Region("hypervisor", "kernel", True, "ddr", _MIB, _MIB, _MIB)
_FIRST_VM = 2 * SEGMENT  # Linux finds its memory by rounding down to 128 MiB


@dataclass(frozen=True)
class Design:
    file: SystemFile
    board: ZynqFile
    layout: Layout

    @staticmethod
    def read(document: Document) -> SystemFile:
        return document.validate(SystemFile)

    @classmethod
    def clocked(cls, document: Document, board: Board) -> Board:
        """The board at the file's `core_clock`, unless a setting says otherwise."""
        wanted, clocks = cls.read(document).core_clock, board._file_of(ZynqFile).clocks
        chosen = {"clocks.arm_multiplier", "clocks.cpu_divisor"} & board._document.settings.keys()
        if wanted is None or chosen:
            return board
        multiplier, rest = divmod(wanted * clocks.cpu_divisor, clocks.crystal)
        step = clocks.crystal / clocks.cpu_divisor / 1e6
        if rest or not 1 <= multiplier <= 127 or wanted > 2 * 10**9:
            raise document.error("core_clock", f"it must be a multiple of {step:g}MHz, up to 2GHz")
        return board.with_settings({"clocks.arm_multiplier": multiplier})

    @classmethod
    def of(cls, document: Document, board: Board) -> Self:
        file, zynq = cls.read(document), board._file_of(ZynqFile)
        document.refuse(problems(file, zynq))
        document.refuse(check_linux_programs(file, document.path.parent))
        if zynq.memories.ddr.size < SEGMENT:
            raise document.error("board", "the Secure world needs the first 64 MiB of DDR")
        regions = [_KERNEL, *_secure(document, file), *_vms(document, file, zynq.memories.ddr.size)]
        return cls(file, zynq, {(region.owner, region.part): region for region in regions})

    def interrupts(self, name: str) -> dict[str, Interrupt]:
        devices = objects.devices(self.board)
        owned = {device: devices[device].irqs for device in self.file.partitions[name].devices}
        lines = {device: irq for device, irqs in owned.items() for irq in irqs[:1]}
        lines |= {str(irq): irq for irqs in owned.values() for irq in irqs}
        return {key: Interrupt(irq) for key, irq in lines.items()}


def _secure_parts(name: str, partition: Partition) -> Iterator[tuple[str, str, int]]:
    """Each one's owner, name and size."""
    if partition.is_vm:
        pixels = partition.screen.width * partition.screen.height if partition.screen else 0
        stored = partition.disk + 2 * pixels
        yield vmm_of(name), "memory", _MIB + stored + -stored % _MIB
        if partition.network:
            yield partition.network, "channel", _MIB
    else:
        yield name, "memory", partition.size or 2 * _MIB
        if any(device in ETHERNET for device in partition.devices):
            yield name, "dma", _MIB


def _secure(document: Document, file: SystemFile) -> list[Region]:
    regions = [Region(CONSOLE, "memory", True, "ddr", _KERNEL.end, _MIB, _KERNEL.end)]
    for name, partition in file.partitions.items():
        for owner, part, size in _secure_parts(name, partition):
            address = regions[-1].end
            if size % _MIB:
                raise document.error(f"partitions.{name}.size", "a task has whole megabytes")
            if address + size > SEGMENT:
                raise document.error(
                    f"partitions.{name}",
                    f"it needs {format_size(size)} of Secure memory, which also holds disks and "
                    f"screens, and {format_size(SEGMENT - address)} are left",
                )
            regions.append(Region(owner, part, True, "ddr", address, size, address))
    return regions


def _vms(document: Document, file: SystemFile, ddr_size: int) -> list[Region]:
    """Those with a `base` go there. The rest take the first gap that fits, in order."""
    regions: list[Region] = []
    for name, vm in sorted(file.vms.items(), key=lambda entry: entry[1].base is None):
        place, size = f"partitions.{name}", vm.size or SEGMENT
        address = _FIRST_VM if vm.base is None else vm.base
        for key, value in (("size", size), ("base", address)):
            if value % SEGMENT:
                raise document.error(f"{place}.{key}", "TrustZone divides DDR by 64 MiB")
        if address == 0:
            raise document.error(f"{place}.base", "the first 64 MiB are the Secure world's")
        for other in sorted(regions, key=lambda region: region.address):
            if address < other.end and other.address < address + size:
                if vm.base is not None:
                    raise document.error(f"{place}.base", f"it overlaps {other.owner}")
                address = other.end
        if address + size > ddr_size:
            raise document.error(
                f"{place}.{'size' if vm.base is None else 'base'}",
                f"{format_size(size)} from {address:#010x} does not fit in the board's "
                f"{format_size(ddr_size)} of DDR",
            )
        regions.append(Region(name, "memory", False, "ddr", address, size, address))
    return regions
