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


@pytest.fixture
def assemble(tmp_path):
    """Makes an ELF file that runs some assembly, from flash unless told otherwise."""

    def make(body, name="image", address=0x1020_0000):
        source, elf = tmp_path / f"{name}.S", tmp_path / f"{name}.elf"
        source.write_text(
            f".syntax unified\n{SEMIHOSTING}\n.word 0x30008000, _start\n"
            f".global _start\n.thumb_func\n_start:\n{body}\n"
        )
        command = [
            "arm-none-eabi-gcc",
            "-mcpu=cortex-m33",
            "-nostdlib",
            f"-Wl,-n,-Ttext={address:#x}",
        ]
        subprocess.run([*command, source, "-o", elf], check=True)
        return elf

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
