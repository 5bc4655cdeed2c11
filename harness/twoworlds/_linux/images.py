"""A 32-bit Arm Linux as one ELF file, which needs no boot loader."""

from dataclasses import dataclass
from pathlib import Path

from twoworlds._linux.tools import ARMHF, GUEST, cached, run

# From the start of Linux's memory. The kernel's zeroed data follow its image.
_OFFSETS = {"start": 0, "kernel": 0x8000, "device_tree": 0x60_0000, "initramfs": 0x61_0000}


@dataclass(frozen=True)
class LinuxImages:
    elf: Path  # all of the next three, at physical addresses
    kernel: Path
    device_tree: Path
    initramfs: Path
    symbols: Path  # the kernel's, at virtual addresses


def link(
    kernel: Path, device_tree: str, initramfs: Path, memory: range, command_line: str
) -> LinuxImages:
    """`kernel` is the folder of a build. The device tree's source gains what a loader adds."""
    start = memory.start + _OFFSETS["initramfs"]
    device_tree += f"""
        / {{
            memory@{memory.start:x} {{
                device_type = "memory";
                reg = <{memory.start:#x} {len(memory):#x}>;
            }};
            chosen {{
                bootargs = "{command_line}";
                linux,initrd-start = <{start:#x}>;
                linux,initrd-end = <{start + initramfs.stat().st_size:#x}>;
            }};
        }};"""
    options = ["-nostdlib", "-static", "-Wl,-n,--build-id=none"]
    options += [f"-Wl,--section-start=.{n}={memory.start + at:#x}" for n, at in _OFFSETS.items()]

    def make(folder: Path) -> None:
        run("dtc", "--quiet", "--out", "linux.dtb", cwd=folder, stdin=device_tree.encode())
        search = (f"-I{kernel}", f"-I{initramfs.parent}")
        run(ARMHF.gcc, *options, *search, GUEST / "start.S", "-o", "linux.elf", cwd=folder)

    folder = cached(
        "images", [kernel.name, device_tree, initramfs, GUEST / "start.S", options], make
    )
    return LinuxImages(
        folder / "linux.elf", kernel / "Image", folder / "linux.dtb", initramfs, kernel / "vmlinux"
    )
