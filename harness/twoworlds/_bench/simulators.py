"""One image's run on twoworlds or on QEMU, in CPU time."""

import resource
import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from twoworlds._errors import InputError
from twoworlds._lab import MeasurementError
from twoworlds._machine import Machine

QEMU = "qemu-system-arm"  # and Debian's package, which has the one for AArch64 too
_QEMU_OPTIONS = (
    *("-icount", "shift=0,sleep=off", "-nic", "none", "-display", "none", "-monitor", "none"),
    *(
        "-chardev",
        "stdio,id=out,mux=on",
        "-semihosting-config",
        "enable=on,target=native,chardev=out",
    ),
)
_LAST_WORDS_OF_LINUX = "reboot: "
_LONGEST_ON_QEMU = 300  # seconds


@dataclass(frozen=True)
class Run:
    seconds: float
    output: str
    instructions: int = 0  # QEMU does not say


def require_qemu() -> None:
    if shutil.which(QEMU) is None:
        raise InputError(f"the comparison needs {QEMU}; on Debian: apt-get install {QEMU}")


def instructions(machine: Machine) -> int:
    return sum(count for _, _, _, count, _ in machine._platform.usage())


def on_twoworlds(board: str, image: Path, *, timing: bool) -> Run:
    start = time.process_time()
    machine = Machine(board, [image], timing=timing)
    stop = machine.run("100s", until=_LAST_WORDS_OF_LINUX)
    seconds = time.process_time() - start
    if stop not in ("exit", "output"):
        raise MeasurementError(f"{image.name} was stopped by {stop}\n{machine.console[-400:]}")
    return Run(seconds, machine.console, instructions(machine))


def on_qemu(options: Sequence[str], image: Path, qemu: str = QEMU) -> Run:
    start = _time_of_children()
    try:
        done = subprocess.run(
            [qemu, *_QEMU_OPTIONS, *options, "-kernel", image],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_LONGEST_ON_QEMU,
        )
    except subprocess.TimeoutExpired:
        raise MeasurementError(f"{image.name} did not end on QEMU") from None
    if done.returncode:
        raise MeasurementError(f"{image.name} failed on QEMU:\n{done.stderr[-400:]}")
    return Run(_time_of_children() - start, done.stdout)


def _time_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
