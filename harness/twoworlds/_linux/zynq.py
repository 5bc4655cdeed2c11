"""Linux for the Zynq."""

from collections.abc import Sequence
from pathlib import Path

from twoworlds._linux.debian import LINUX
from twoworlds._linux.images import LinuxImages, link
from twoworlds._linux.initramfs import initramfs
from twoworlds._linux.kbuild import Kbuild
from twoworlds._linux.tools import ARMHF, GUEST, run

MEMORY = range(0x0800_0000, 0x1000_0000)

KERNEL = Kbuild(
    name="linux-zynq",
    source=LINUX,
    target=ARMHF,
    defconfig=None,
    fragments=(GUEST / "linux.config", GUEST / "linux-zynq.config"),
    goals=("zImage", "zynq-zybo.dtb"),
    products=(
        "arch/arm/boot/Image",
        "arch/arm/boot/zImage",
        "arch/arm/boot/dts/zynq-zybo.dtb",
        "vmlinux",
    ),
)


def native_linux(script: str = "", programs: Sequence[Path] = ()) -> LinuxImages:
    """Linux alone on the board, in 128 MiB. It runs a shell script, and then prompts "linux# "."""
    kernel = KERNEL.build()
    board = run("dtc", "--quiet", "--out-format=dts", kernel / "zynq-zybo.dtb").decode()
    board += "/delete-node/ &{/memory@0};"
    return link(kernel, board, initramfs(ARMHF, script, programs), MEMORY, "")
