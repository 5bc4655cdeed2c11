"""Linux's boot, to the end of a first command."""

from twoworlds._bench.comparison import Job, Jobs, bare_metal_jobs
from twoworlds._bench.images import ZYNQ
from twoworlds._linux import native_linux
from twoworlds._linux.images import link
from twoworlds._linux.tools import run
from twoworlds._linux.zynq import MEMORY

_SCRIPT = "echo checksum $(head -c 65536 /bin/busybox | md5sum); reboot -f"
# QEMU's Zynq has one core, and a UART that the kernel never has to wait for.
_COMMAND_LINE = "maxcpus=1 quiet"
_QEMU_OPTIONS = (
    *("-M", "xilinx-zynq-a9", "-m", "512", "-no-reboot"),
    *("-serial", "null", "-serial", "chardev:out"),
)


def linux_jobs() -> Jobs:
    stock = native_linux(_SCRIPT)
    tree = run("dtc", "--quiet", "--out-format=dts", stock.device_tree).decode()
    image = link(stock.kernel.parent, tree, stock.initramfs, MEMORY, _COMMAND_LINE).elf
    jobs = [Job(image, bare_metal_jobs(ZYNQ, "memory", 0).ours[0].start_up)]
    return Jobs(ZYNQ.board, jobs, _QEMU_OPTIONS, jobs)
