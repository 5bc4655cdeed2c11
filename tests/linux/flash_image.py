#!/usr/bin/env python3
"""Builds U-Boot and Linux for the Zynq from Debian's sources, and packs them to boot."""

import argparse
import shutil
import sys
from pathlib import Path

from twoworlds._firmware import STRICT
from twoworlds._linux.debian import LINUX, U_BOOT
from twoworlds._linux.initramfs import initramfs, program
from twoworlds._linux.kbuild import Kbuild
from twoworlds._linux.tools import ARMHF, BuildError, run

_HERE = Path(__file__).resolve().parent

# Offsets in the flash: where the SPL looks for U-Boot, and U-Boot's boot command for Linux.
FLASH_LAYOUT = {"boot.bin": 0, "u-boot.img": 0x10_0000, "linux.img": 0x20_0000}

ZYNQ_U_BOOT = Kbuild(
    name="u-boot-zynq",
    source=U_BOOT,
    target=ARMHF,
    defconfig="configs/xilinx_zynq_virt_defconfig",
    fragments=(_HERE / "config/u-boot-zynq.config",),
    goals=("all",),
    products=("spl/boot.bin", "u-boot.img", "u-boot.elf", "tools/mkimage"),
)
# With both cores, and drivers for all that the board models.
ZYNQ_LINUX = Kbuild(
    name="linux-zynq",
    source=LINUX,
    target=ARMHF,
    defconfig=None,
    fragments=(_HERE / "config/linux.config", _HERE / "config/linux-zynq.config"),
    goals=("zImage", "zynq-zybo.dtb"),
    products=(
        "arch/arm/boot/Image",
        "arch/arm/boot/zImage",
        "arch/arm/boot/dts/zynq-zybo.dtb",
        "vmlinux",
    ),
)


def write_images(out: Path) -> None:
    """Writes flash.bin, its parts, and what loads without a flash."""
    for recipe in (ZYNQ_U_BOOT, ZYNQ_LINUX):
        shutil.copytree(recipe.build(), out, dirs_exist_ok=True)
    shutil.copy(
        initramfs(ARMHF, programs=[program(ARMHF, _HERE / "guest/count_events.c", *STRICT)]), out
    )
    run(
        "env",
        "SOURCE_DATE_EPOCH=0",
        "./mkimage",
        "-A",
        "arm",
        "-O",
        "linux",
        "-T",
        "multi",
        "-C",
        "none",
        "-a",
        "8000",
        "-e",
        "8000",
        "-n",
        "Linux and BusyBox",
        "-d",
        "Image:initramfs.cpio:zynq-zybo.dtb",
        "linux.img",
        cwd=out,
    )
    flash = b""
    for name, offset in FLASH_LAYOUT.items():
        if len(flash) > offset:
            raise BuildError(f"flash.bin: what comes before {name} runs past {offset:#x}")
        flash = flash.ljust(offset, b"\xff") + (out / name).read_bytes()
    (out / "flash.bin").write_bytes(flash)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder for the images")
    out = parser.parse_args().out
    try:
        write_images(out)
    except (BuildError, OSError) as error:
        sys.exit(f"{parser.prog}: {error}")
    print(f"To boot them: ./twoworlds run --board zynq7000 {out / 'flash.bin'}")
