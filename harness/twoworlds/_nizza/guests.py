"""Guests that come as files, and TZ-Linux."""

from dataclasses import dataclass

from twoworlds._document import Document, read_file
from twoworlds._errors import InputError
from twoworlds._firmware import Segments
from twoworlds._images import read_image
from twoworlds._limits import LARGEST_IMAGE
from twoworlds._linux.initramfs import program
from twoworlds._linux.tools import ARMHF
from twoworlds._linux.zynq import tz_linux
from twoworlds._nizza.layout import Design
from twoworlds._nizza.system_file import Linux


@dataclass(frozen=True)
class Prebuilt:
    segments: Segments
    entry: int
    device_tree: int = 0


def prebuilt(document: Document, design: Design, name: str) -> Prebuilt:
    vm, memory = design.file.partitions[name], design.layout[name, "memory"]
    if vm.linux:
        return _linux(document, design, name, vm.linux)
    loaded: dict[str, tuple[int, bytes]] = {}
    for key, placed in vm.placed.items():
        place, start = f"partitions.{name}.{key}", placed.address
        try:
            content = read_file(document.path.parent / placed.file, LARGEST_IMAGE)
        except InputError as error:
            raise document.error(f"{place}.file", str(error)) from None
        if not content:
            raise document.error(f"{place}.file", f"{placed.file} is empty")
        if content.startswith(b"\x7fELF"):
            raise document.error(f"{place}.file", "it is an ELF file; give its raw bytes")
        if start < memory.address or start + len(content) > memory.end:
            raise document.error(
                f"{place}.address",
                f"its {len(content)} bytes must lie in the VM's memory, "
                f"{memory.address:#010x} to {memory.end - 1:#010x}",
            )
        for other, (address, theirs) in loaded.items():
            if -len(content) < start - address < len(theirs):
                raise document.error(f"{place}.address", f"it overlaps the {other}")
        loaded[key] = start, content
    device_tree = vm.device_tree.address if vm.device_tree else 0
    return Prebuilt(list(loaded.values()), loaded["kernel"][0], device_tree)


def _linux(document: Document, design: Design, name: str, linux: Linux) -> Prebuilt:
    memory = design.layout[name, "memory"]
    ARMHF.require_tools()
    try:
        programs = [program(ARMHF, document.path.parent / source) for source in linux.programs]
    except InputError as error:
        raise document.error(f"partitions.{name}.linux.programs", str(error)) from None
    images = tz_linux(
        linux.script,
        programs,
        linux.command_line,
        memory=range(memory.address, memory.end),
        devices=design.file.partitions[name].devices,
        hertz=design.board.clocks.hertz()["cpu"],
    )
    return Prebuilt(read_image(images.elf).segments, memory.address)
