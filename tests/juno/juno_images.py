"""Builds the images that test the Juno. QEMU's `virt` board runs the same files."""

import functools
import subprocess
from pathlib import Path

from case_images import Image, expectations

HERE = Path(__file__).parent
RUNTIME = HERE / "runtime"
SCRATCH = 0x8100_0000
COMPILER = [
    *("aarch64-linux-gnu-gcc", "-mcpu=cortex-a53+crypto", "-mgeneral-regs-only", "-mstrict-align"),
    *("-O1", "-Wall", "-Wextra", "-Werror", "-ffreestanding", "-fno-toplevel-reorder", "-fno-pie"),
    *("-ffixed-x18", "-fno-asynchronous-unwind-tables", "--param=min-pagesize=0", f"-I{RUNTIME}"),
]
LINKER = ["aarch64-linux-gnu-ld", "--no-warn-rwx-segments", "-T", RUNTIME / "image.ld"]
QEMU_OPTIONS = [
    *("-M", "virt,secure=on,virtualization=on,gic-version=2", "-cpu", "cortex-a53", "-m", "2G"),
]


class Builder:
    """Builds each image once."""

    def __init__(self, folder: Path) -> None:
        self._run = functools.partial(subprocess.run, cwd=folder, check=True)
        self._folder = folder
        self._images: dict[Path, Image] = {}
        self._run([*COMPILER, "-c", *RUNTIME.glob("*.[cS]")])
        self._runtime = sorted(folder.glob("*.o"))

    def __call__(self, name: str | Path) -> Image:
        source = HERE / name
        if source not in self._images:
            self._images[source] = self._build(source)
        return self._images[source]

    def _build(self, source: Path) -> Image:
        compiled = self._folder / f"{source.parent.name}_{source.stem}.o"
        elf = compiled.with_suffix(".elf")
        self._run([*COMPILER, "-c", source, "-o", compiled])
        self._run([*LINKER, compiled, *self._runtime, "-o", elf])
        cases = list(expectations(source))
        return Image(cases, "juno", elf, QEMU_OPTIONS, elf, qemu="qemu-system-aarch64")
