"""Debian's U-Boot on the Zynq, with timing on."""

import random
import re
import select
import sys
import zlib
from subprocess import PIPE, Popen

import pytest
from console import SHELL_PROMPT, U_BOOT_PROMPT, Console
from flash_image import FLASH_LAYOUT

from twoworlds import Machine

pytestmark = pytest.mark.full


class UBoot(Console):
    def __init__(self, flash):
        super().__init__(Machine("zynq7000", [flash]))
        self.banner = self.stop_autoboot()

    def __call__(self, command):
        return self.ask(command, U_BOOT_PROMPT)

    def crc32(self, address, length):
        return int(self(f"crc32 {address:x} {length:x}").split()[-1], 16)


@pytest.fixture
def u_boot(images):
    console = UBoot(images / "flash.bin")
    yield console
    assert console.machine.events == []


def test_the_rom_starts_the_spl_which_sets_the_clocks_and_loads_u_boot(u_boot):
    assert re.search(r"U-Boot SPL 2023.*from SPI.*U-Boot 2023.*Zybo.*512 MiB", u_boot.banner, re.S)
    clocks = dict(re.findall(r"(\w+) +(\d+)$", u_boot("clk dump"), re.M))
    assert (clocks["cpu_6or4x"], clocks["ddr3x"]) == ("650000000", "525000000")
    before = u_boot.machine.time
    u_boot("sleep 0.1")
    assert u_boot.machine.time - before == pytest.approx(0.1, abs=0.005)


def test_the_flash_is_read_erased_and_written(u_boot, images):
    assert "total 16 MiB" in u_boot("sf probe 0 50000000 0")
    expected = (images / "u-boot.img").read_bytes()
    u_boot(f"sf read 1000000 {FLASH_LAYOUT['u-boot.img']:x} {len(expected):x}")
    assert u_boot.crc32(0x100_0000, len(expected)) == zlib.crc32(expected)

    # Over what is already there, so that it takes the erase to get it right.
    data, offset = random.Random(1).randbytes(3000), FLASH_LAYOUT["linux.img"]
    u_boot.machine.write(0x800_0000, data)
    assert "OK" in u_boot(f"sf erase {offset:x} 10000")
    assert "OK" in u_boot(f"sf write 8000000 {offset:x} {len(data):x}")
    u_boot(f"sf read 1000000 {offset:x} 1000")
    assert u_boot.crc32(0x100_0000, 0x1000) == zlib.crc32(data.ljust(0x1000, b"\xff"))


def test_an_undefined_instruction_is_reported_and_resets_the_chip(u_boot):
    u_boot("mw.l 1000000 e7f000f0; dcache flush")
    u_boot.machine.send("go 1000000\r")
    printed = u_boot.stop_autoboot()
    assert re.search(r"undefined instruction\npc : \[<0100000.*U-Boot SPL", printed, re.S)


def test_a_user_of_the_command_starts_the_elf_file_and_boots_a_compressed_kernel(images):
    files = [
        "u-boot.elf",
        "zynq-zybo.dtb@0x1f00000",
        "zImage@0x2000000",
        "initramfs.cpio@0x3000000",
    ]
    size = (images / "initramfs.cpio").stat().st_size
    dialogue = [
        ("stop autoboot", " "),
        (U_BOOT_PROMPT, f"bootz 2000000 3000000:{size:x} 1f00000\r"),
        (SHELL_PROMPT, "echo $(nproc) cores\r"),
        ("2 cores", ""),
    ]
    command = [sys.executable, "-m", "twoworlds", "run", "--board", "zynq7000", *files]
    with Popen(command, cwd=images, stdin=PIPE, stdout=PIPE, bufsize=0) as process:
        try:
            for awaited, typed in dialogue:
                printed = b""
                while awaited.encode() not in printed:
                    ready = select.select([process.stdout], [], [], 600)[0]
                    more = process.stdout.read(4096) if ready else b""
                    assert more, f"no {awaited!r} after {printed!r}"
                    printed += more
                process.stdin.write(typed.encode())
        finally:
            process.kill()
