"""Images that hold a list of short cases, and their runs on twoworlds and on QEMU."""

import functools
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

import twoworlds

QEMU_OPTIONS = [
    *("-icount", "shift=5", "-nic", "none"),
    *("-display", "none", "-monitor", "none", "-serial", "none", "-chardev", "stdio,id=out"),
    *("-semihosting-config", "enable=on,target=native,chardev=out"),
]


def expectations(source: Path) -> dict[str, str]:
    """What each CASE of a file says that it prints, in order."""
    cases = re.findall(r'^CASE\(\s*(\w+),((?:\s*"[^"]*")+)\)', source.read_text(), re.MULTILINE)
    return {name: "".join(re.findall(r'"([^"]*)"', strings)) for name, strings in cases}


def cases_in(folder: Path) -> list:
    """The parameters source, case and expected, for each case of each file."""
    return [
        pytest.param(source, case, expected, id=f"{source.stem}-{case}")
        for source in sorted(folder.glob("*.c"))
        for case, expected in expectations(source).items()
    ]


def seeds(quick: int, total: int) -> list:
    """Parameters, of which only the first few run by default."""
    return [pytest.param(n, marks=[pytest.mark.full] * (n >= quick)) for n in range(total)]


def numbers(line: str) -> list[int]:
    return [int(word, 16) for word in line.split()]


@functools.cache
def stock_board(name: str) -> twoworlds.Board:
    return twoworlds.load_board(name)


@functools.cache
def symbols(elf: Path) -> dict[str, int]:
    with elf.open("rb") as file:
        table = ELFFile(file).get_section_by_name(".symtab")
        return {symbol.name: symbol["st_value"] for symbol in table.iter_symbols()}


@dataclass(frozen=True)
class Image:
    """Further keywords of its methods preset the image's KEPT variables."""

    cases: list[str]
    board: str
    elf: Path
    qemu_options: list[str]
    qemu_elf: Path
    qemu: str = "qemu-system-arm"

    def machine(self, case: str, *, timing=True, board=None, **kept: int) -> twoworlds.Machine:
        """A board that is about to run one case."""
        machine = twoworlds.Machine(board or stock_board(self.board), [self.elf], timing=timing)
        for address, value in self._presets(self.elf, case, kept):
            machine.write(address, value.to_bytes(4, "little"))
        return machine

    def finished(self, case: str, **options) -> twoworlds.Machine:
        machine = self.machine(case, **options)
        assert machine.run("1s") == "exit", (machine.events[-3:], machine.registers())
        return machine

    def line(self, case: str, **options) -> str:
        return self.finished(case, **options).console.removeprefix(f"{case}:").strip()

    def line_on_qemu(self, case: str, **kept: int) -> str:
        command = [self.qemu, *QEMU_OPTIONS, *self.qemu_options, "-kernel", self.qemu_elf]
        for address, value in self._presets(self.qemu_elf, case, kept):
            command += ["-device", f"loader,addr={address},data={value},data-len=4"]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=10
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.removeprefix(f"{case}:").strip()

    def _presets(self, elf: Path, case: str, kept: dict[str, int]) -> list[tuple[int, int]]:
        values = {"case_number": self.cases.index(case), **kept}
        return [(symbols(elf)[symbol], value) for symbol, value in values.items()]
