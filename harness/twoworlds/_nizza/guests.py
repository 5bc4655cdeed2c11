"""Guests that come as files."""

from dataclasses import dataclass

from twoworlds._document import Document, read_file
from twoworlds._errors import InputError
from twoworlds._limits import LARGEST_IMAGE
from twoworlds._nizza.layout import Design

Segments = list[tuple[int, bytes]]


@dataclass(frozen=True)
class Prebuilt:
    segments: Segments
    entry: int
    device_tree: int = 0


def prebuilt(document: Document, design: Design, name: str) -> Prebuilt:
    vm, memory = design.file.partitions[name], design.layout[name, "memory"]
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
