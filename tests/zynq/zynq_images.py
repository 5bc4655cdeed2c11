"""Builds the images that test the Zynq.

Its RAM and that of QEMU's Cortex-A9 board have no address in common, so the same objects are linked
once for each.
"""

import functools
import subprocess
from pathlib import Path

from case_images import Image, expectations

HERE = Path(__file__).parent
RUNTIME = HERE / "runtime"
RAM, RAM_ON_QEMU = 0x1000_0000, 0x6000_0000
SCRATCH = RAM + 0x100_0000
COMPILER = [
    *("arm-none-eabi-gcc", "-mcpu=cortex-a9", "-mfpu=neon-fp16", "-mfloat-abi=softfp"),
    *("-mgeneral-regs-only", "-mno-unaligned-access", "-O1", "-Wall", "-Wextra", "-Werror"),
    *("-ffreestanding", "-fno-toplevel-reorder", "--param=min-pagesize=0", f"-I{RUNTIME}"),
]
LINKER = ["arm-none-eabi-ld", "--no-warn-rwx-segments"]
QEMU_OPTIONS = [
    *("-M", "vexpress-a9,secure=on", "-smp", "2"),
    *("-audiodev", "none,id=silent", "-global", "pl041.audiodev=silent"),
]


class Builder:
    """Builds each image once. Its cases' C code is compiled for Arm state or for Thumb state."""

    def __init__(self, folder: Path) -> None:
        self._run = functools.partial(subprocess.run, cwd=folder, check=True)
        self._folder = folder
        self._images: dict[tuple[Path, str], Image] = {}
        self._run([*COMPILER, "-marm", "-c", *RUNTIME.glob("*.[cS]")])
        self._runtime = sorted(folder.glob("*.o"))

    def __call__(self, name: str | Path, state: str = "arm") -> Image:
        key = (HERE / name, state)
        if key not in self._images:
            self._images[key] = self._build(*key)
        return self._images[key]

    def _build(self, source: Path, state: str) -> Image:
        compiled = self._folder / f"{source.parent.name}_{source.stem}_{state}.o"
        self._run([*COMPILER, f"-m{state}", "-c", source, "-o", compiled])
        ours, theirs = compiled.with_suffix(".elf"), compiled.with_suffix(".qemu.elf")
        for elf, ram in ((ours, RAM), (theirs, RAM_ON_QEMU)):
            layout = [f"--defsym=ram={ram}", "-T", RUNTIME / "image.ld"]
            self._run([*LINKER, *layout, compiled, *self._runtime, "-o", elf])
        return Image(list(expectations(source)), "zynq7000", ours, QEMU_OPTIONS, theirs)
