import subprocess
import sys
from importlib.resources import files

import pytest

SEMIHOSTING = r"""
    .macro exit status
    ldr r1, =0x20026 - 3 * \status
    movs r0, #0x18
    bkpt 0xAB
    .endm
"""
A9_MACROS = r"""
    .macro exit status
    ldr r1, =0x20026 - 3 * \status
    mov r0, #0x18
    svc 0x123456
    .endm
    .macro poke address, value:vararg
    ldr r0, =\address
    ldr r1, =\value
    str r1, [r0]
    .endm
"""


def link(path, text, cpu, address):
    source, elf = path.with_suffix(".S"), path.with_suffix(".elf")
    source.write_text(f".syntax unified\n{text}\n")
    command = ["arm-none-eabi-gcc", f"-mcpu={cpu}", "-nostdlib", f"-Wl,-n,-Ttext={address:#x}"]
    subprocess.run([*command, source, "-o", elf], check=True)
    return elf


@pytest.fixture
def assemble(tmp_path):
    """Makes an ELF file that runs some assembly, from flash unless told otherwise."""

    def make(body, name="image", address=0x1020_0000):
        start = ".word 0x30008000, _start\n.global _start\n.thumb_func\n_start:"
        return link(tmp_path / name, f"{SEMIHOSTING}\n{start}\n{body}", "cortex-m33", address)

    return make


@pytest.fixture
def assemble_a9(tmp_path):
    """The same for a Zynq, from DDR. `poke` stores a word, and spoils r0 and r1."""

    def make(body, name="image", address=0x10_0000):
        text = f"{A9_MACROS}\n.global _start\n_start:\n{body}"
        return link(tmp_path / name, text, "cortex-a9", address)

    return make


@pytest.fixture
def cli(tmp_path):
    def run(*arguments, stdin=""):
        command = [sys.executable, "-m", "twoworlds", *map(str, arguments)]
        return subprocess.run(
            command, input=stdin, capture_output=True, text=True, cwd=tmp_path, timeout=300
        )

    return run


@pytest.fixture
def edited(tmp_path):
    """Copies a stock file, with the first occurrence of some text replaced."""

    def edit(stock, old, new):
        text = (files("twoworlds") / stock).read_text()
        assert old in text
        path = tmp_path / "mine.toml"
        path.write_text(text.replace(old, new, 1))
        return path

    return edit
