"""Linux for the Juno. One kernel is both KVM's host and its guest; its device tree says which."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from twoworlds._firmware import FIRMWARE
from twoworlds._linux.debian import LINUX
from twoworlds._linux.kbuild import Kbuild
from twoworlds._linux.tools import ARM64, GUEST, run
from twoworlds._toolchain import store

SOURCES = FIRMWARE / "tkvm" / "linux"
CPUS = 4
VM_MEMORY = 0x8000_0000  # as in tkvm_vm.h
PAGE = 0x1000
_CALLS = FIRMWARE / "tkvm/include/tkvm_calls.h"
_DRIVERS = [*sorted(SOURCES.glob("drivers/*")), *sorted(SOURCES.glob("include/*")), _CALLS]
_PMU_SPIS = (18, 22, 26, 30)

KERNEL = Kbuild(
    name="juno-linux",
    source=LINUX,
    target=ARM64,
    defconfig=None,
    fragments=(GUEST / "juno.config",),
    goals=("Image",),
    products=("arch/arm64/boot/Image", "vmlinux"),
    patches=(SOURCES / "kvm.patch",),
    overlay={f"drivers/tkvm/{file.name}": file for file in _DRIVERS},
)


@dataclass(frozen=True)
class Placed:
    address: int
    file: Path

    @property
    def end(self) -> int:
        return self.address + self.file.stat().st_size


@dataclass(frozen=True)
class Boot:
    """Start at the kernel's first byte, with the MMU off and the device tree's address in x0."""

    kernel: Placed
    initramfs: Placed
    device_tree: Placed
    symbols: Path  # vmlinux, at virtual addresses

    @property
    def parts(self) -> tuple[Placed, ...]:
        return self.kernel, self.initramfs, self.device_tree

    def flat(self) -> bytes:
        """All three, as they lie in memory. The device tree begins the last page."""
        image = b""
        for part in self.parts:
            image = image.ljust(part.address - self.kernel.address, b"\0") + part.file.read_bytes()
        return image.ljust(_whole_pages(len(image)), b"\0")


def host(initramfs: Path, memory: range, command_line: str, cpus: int, vms: Sequence[str]) -> Boot:
    """`memory` starts at a multiple of 2 MiB."""
    interrupts = ", ".join(f"<0 {spi} LEVEL>" for spi in _PMU_SPIS[:cpus])
    affinity = ", ".join(f"<&cpu{cpu}>" for cpu in range(cpus))
    tree = (SOURCES / "juno.dts").read_text()
    tree += f"&{{/pmu}} {{ interrupts = {interrupts}; interrupt-affinity = {affinity}; }};"
    tree += "".join(f"/delete-node/ &cpu{cpu};" for cpu in range(cpus, CPUS))
    if vms:
        tree += f"&{{/secure-world}} {{ vms = {', '.join(map(_quoted, vms))}; }};"
    return _place(tree, initramfs, memory, command_line)


def guest(initramfs: Path, size: int, command_line: str) -> Boot:
    memory = range(VM_MEMORY, VM_MEMORY + size)
    return _place((SOURCES / "vm.dts").read_text(), initramfs, memory, command_line)


def _place(tree: str, initramfs: Path, memory: range, command_line: str) -> Boot:
    folder = KERNEL.build()
    with (folder / "Image").open("rb") as image:
        (size_with_zeros,) = struct.unpack("<16xQ", image.read(24))
    archive = Placed(memory.start + _whole_pages(size_with_zeros), initramfs)
    tree += f"""
        / {{
            memory@{memory.start:x} {{
                device_type = "memory";
                reg = <{memory.start:#x} {len(memory):#x}>;
            }};
            chosen {{
                bootargs = {_quoted(f"console=ttyAMA0 quiet {command_line}")};
                linux,initrd-start = <{archive.address:#x}>;
                linux,initrd-end = <{archive.end:#x}>;
            }};
        }};"""
    headers = ("-imacros", _CALLS, "-imacros", SOURCES / "include/tkvm_vm.h")
    preprocess = ("-E", "-P", "-undef", "-nostdinc", "-x", "assembler-with-cpp", "-")
    source = run(ARM64.gcc, *headers, *preprocess, stdin=tree.encode())
    blob = store("linux.dtb", run("dtc", "--quiet", "--out-format=dtb", stdin=source))
    kernel = Placed(memory.start, folder / "Image")
    return Boot(kernel, archive, Placed(_whole_pages(archive.end), blob), folder / "vmlinux")


def _whole_pages(size: int) -> int:
    return -(-size // PAGE) * PAGE


def _quoted(text: str) -> str:
    return f'"{text}"'
