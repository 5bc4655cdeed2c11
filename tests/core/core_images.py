"""Builds the test images, and runs them on twoworlds and on QEMU."""

import functools
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import twoworlds

HERE = Path(__file__).parent
RUNTIME = HERE / "runtime"
BOARD = twoworlds.load_board()
COMPILER = [
    *("arm-none-eabi-gcc", "-mcpu=cortex-m33", "-mfloat-abi=softfp", "-mgeneral-regs-only"),
    *("-O1", "-Wall", "-Wextra", "-Werror", "-ffreestanding", "-fno-toplevel-reorder"),
    *("--param=min-pagesize=0", "-nostdlib", f"-I{RUNTIME}"),
]
QEMU = [
    *("qemu-system-arm", "-M", "musca-a", "-icount", "shift=5", "-nic", "none"),
    *("-display", "none", "-monitor", "none", "-serial", "none", "-chardev", "stdio,id=out"),
    *("-semihosting-config", "enable=on,target=native,chardev=out"),
]


def expectations(source: Path) -> dict[str, str]:
    """What each CASE of a file says that it prints, in order."""
    cases = re.findall(r'^CASE\((\w+),((?:\s*"[^"]*")+)\)', source.read_text(), re.MULTILINE)
    return {name: "".join(re.findall(r'"([^"]*)"', strings)) for name, strings in cases}


def summary(line: str) -> str:
    """The part of a line that does not depend on the compiler."""
    return line.partition("|")[0].strip()


def numbers(line: str) -> list[int]:
    return [int(word, 16) for word in line.split()]


@dataclass(frozen=True)
class Image:
    """Further keywords of its methods preset the image's KEPT variables."""

    elf: Path
    cases: list[str]

    def machine(self, case: str, *, timing=True, board=BOARD, **kept: int) -> twoworlds.Machine:
        """A board that is about to run one case."""
        machine = twoworlds.Machine(board, [self.elf], timing=timing)
        for address, value in self._presets(case, kept):
            machine.write(address, value.to_bytes(4, "little"))
        return machine

    def line(self, case: str, **options) -> str:
        machine = self.machine(case, **options)
        assert machine.run("1s") == "exit", machine.events[-3:]
        return machine.console.removeprefix(f"{case}:").strip()

    def line_on_qemu(self, case: str, **kept: int) -> str:
        command = [*QEMU, "-kernel", self.elf]
        for address, value in self._presets(case, kept):
            command += ["-device", f"loader,addr={address},data={value},data-len=4"]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=10
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.removeprefix(f"{case}:").strip()

    def _presets(self, case: str, kept: dict[str, int]) -> list[tuple[int, int]]:
        values = {"case_number": self.cases.index(case), **kept}
        return [(self._address_of(symbol), value) for symbol, value in values.items()]

    @functools.cached_property
    def _address_of(self):
        return twoworlds.Machine(BOARD, [self.elf]).address_of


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
            self._images[source] = Image(elf, list(expectations(source)))
        return self._images[source]

    def _compile(self, *arguments: str | Path) -> None:
        subprocess.run([*COMPILER, *arguments], cwd=self._folder, check=True)
