"""Linux for the Zynq. One kernel runs natively and as TZ-Linux; its device tree says which."""

from collections.abc import Collection, Sequence
from pathlib import Path

from twoworlds._firmware import FIRMWARE
from twoworlds._linux.debian import LINUX
from twoworlds._linux.images import LinuxImages, link
from twoworlds._linux.initramfs import initramfs
from twoworlds._linux.kbuild import Kbuild
from twoworlds._linux.tools import ARMHF, GUEST, run

MEMORY = range(0x0800_0000, 0x1000_0000)  # as in Nizza's first VM
TZ_LINUX = FIRMWARE / "nizza" / "linux"
_DRIVERS = [*sorted((TZ_LINUX / "drivers").iterdir()), FIRMWARE / "nizza/include/nizza_abi.h"]

KERNEL = Kbuild(
    name="tz-linux",
    source=LINUX,
    target=ARMHF,
    defconfig=None,
    fragments=(GUEST / "zynq.config",),
    goals=("Image", "zynq-zybo.dtb"),
    products=("arch/arm/boot/Image", "arch/arm/boot/dts/zynq-zybo.dtb", "vmlinux"),
    patches=(TZ_LINUX / "build.patch",),
    overlay={f"drivers/nizza/{file.name}": file for file in _DRIVERS},
)

# The L2 prefetches, as it does under Nizza.
_NATIVE = """
    /delete-node/ &{/memory@0};
    &{/axi/cache-controller@f8f02000} { prefetch-data = <1>; prefetch-instr = <1>; };"""

# What TZ-Linux is told of each device that it can drive directly.
ASSIGNABLE = {
    "gem0": '&gem0 { status = "okay"; };',
    "global_timer": "&timer { reg = <0xf8f00200 0x20>; };",
}


def native_linux(
    script: str = "", programs: Sequence[Path] = (), command_line: str = ""
) -> LinuxImages:
    """Linux alone on the board, in 128 MiB. It runs a shell script, and then prompts "linux# "."""
    kernel = KERNEL.build()
    board = run("dtc", "--quiet", "--out-format=dts", kernel / "zynq-zybo.dtb").decode()
    return link(kernel, board + _NATIVE, initramfs(ARMHF, script, programs), MEMORY, command_line)


def tz_linux(
    script: str,
    programs: Sequence[Path],
    command_line: str,
    *,
    memory: range,
    devices: Collection[str],
    hertz: int,
) -> LinuxImages:
    """The same in one of Nizza's VMs, on a core of so many `hertz`."""
    vm = (TZ_LINUX / "vm.dts").read_text()
    vm += f"&bus_clock {{ clock-frequency = <{hertz // 6}>; }};"
    vm += "".join(node for device, node in ASSIGNABLE.items() if device in devices)
    # With no counter to wait on, Linux would spend many ticks on timing its delay loop.
    loops = "" if "global_timer" in devices else f"lpj={hertz // 100} "
    words = f"console=hvc0 quiet {loops}{command_line}"
    return link(KERNEL.build(), vm, initramfs(ARMHF, script, programs), memory, words)
