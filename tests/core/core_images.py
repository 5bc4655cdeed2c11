"""Builds the images that test the Musca-A's cores."""

import subprocess
from pathlib import Path

from case_images import Image, expectations

HERE = Path(__file__).parent
RUNTIME = HERE / "runtime"
COMPILER = [
    *("arm-none-eabi-gcc", "-mcpu=cortex-m33", "-mfloat-abi=softfp", "-mgeneral-regs-only"),
    *("-O1", "-Wall", "-Wextra", "-Werror", "-ffreestanding", "-fno-toplevel-reorder"),
    *("--param=min-pagesize=0", "-nostdlib", f"-I{RUNTIME}"),
]


def summary(line: str) -> str:
    """The part of a line that does not depend on the compiler."""
    return line.partition("|")[0].strip()


class Builder:
    """Builds each image once. A source whose name ends in _cpu1 runs on that core."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._images: dict[Path, Image] = {}
        self._compile("-c", *RUNTIME.glob("*.[cS]"))
        self._runtime = sorted(folder.glob("*.o"))

    def __call__(self, name: str | Path) -> Image:
        source = HERE / name
        if source not in self._images:
            elf = self._folder / f"{source.stem}.elf"
            core = f"-Wl,--defsym=cpu_of_cases={int(source.stem.endswith('_cpu1'))}"
            self._compile(source, *self._runtime, core, "-T", RUNTIME / "image.ld", "-o", elf)
            cases = list(expectations(source))
            self._images[source] = Image(cases, "musca-a", elf, ["-M", "musca-a"], elf)
        return self._images[source]

    def _compile(self, *arguments: str | Path) -> None:
        subprocess.run([*COMPILER, *arguments], cwd=self._folder, check=True)
