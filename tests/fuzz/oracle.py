"""Runs one case in a process of its own, and says whether it misbehaved."""

import ctypes
import faulthandler
import json
import os
import random
import resource
import select
import signal
import tempfile
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

BOARDS = ("musca-a", "zynq7000", "juno")

_PROCESS = ctypes.CDLL(None)
_SECCOMP = ctypes.CDLL("libseccomp.so.2")
_SECCOMP.seccomp_init.restype = ctypes.c_void_p
_TRAP, _ALLOW, _ALL_THREADS = 0x0003_0000, 0x7FFF_0000, 4
# Memory, signals, threads, and the descriptors that the process already has.
_HARMLESS_CALLS = b"""
    brk mmap munmap mremap mprotect madvise
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack tgkill restart_syscall
    futex sched_yield getpid gettid clock_gettime getrandom exit exit_group
    write close"""


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 120
    wall_seconds: float = 1200
    more_bytes: int = 1 << 30  # than the campaign's own process has


@dataclass
class Case:
    rng: random.Random
    folder: Path  # empty, and removed afterwards
    quick: bool  # whether to leave out what takes seconds
    confined: bool
    boards: Sequence[str]  # to choose from
    reached: Counter[str] = field(default_factory=Counter)

    def confine(self, more_calls: bytes = b"") -> None:
        """From here on, a system call that could reach the host ends the process."""
        if not self.confined:
            return
        rules = ctypes.c_void_p(_SECCOMP.seccomp_init(_TRAP))
        for name in _HARMLESS_CALLS.split() + more_calls.split():
            _SECCOMP.seccomp_rule_add(rules, _ALLOW, _SECCOMP.seccomp_syscall_resolve_name(name), 0)
        _SECCOMP.seccomp_attr_set(rules, _ALL_THREADS, 1)
        if error := _SECCOMP.seccomp_load(rules):
            raise OSError(-error, "seccomp refuses the filter")


@dataclass(frozen=True)
class Verdict:
    finding: str | None
    reached: Counter[str] = field(default_factory=Counter)


class _MallocTotals(ctypes.Structure):
    _fields_ = [("fields", ctypes.c_size_t * 10)]


def sanitized() -> bool:
    return hasattr(_PROCESS, "__asan_init")


def heap_in_use() -> int:
    if sanitized():
        count = _PROCESS["__sanitizer_get_current_allocated_bytes"]
        count.restype = ctypes.c_size_t
        return count()
    _PROCESS.mallinfo2.restype = _MallocTotals
    totals, mapped, in_arenas = _PROCESS.mallinfo2().fields, 4, 7
    return totals[mapped] + totals[in_arenas]


def judge(
    play: Callable[[Case], None],
    seed: int,
    limits: Limits,
    *,
    quick: bool = False,
    confined: bool = True,
    boards: Sequence[str] = BOARDS,
) -> Verdict:
    """A case passes if `play` returns within the limits, having printed nothing."""
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile("w+", errors="replace") as printed,
        tempfile.TemporaryFile("w+") as counts,
    ):
        case = Case(random.Random(seed), Path(folder), quick, confined, boards)
        child = os.fork()
        if child == 0:
            try:
                _be_the_case(play, case, printed.fileno(), counts.fileno())
            finally:
                os._exit(0)
        excess = _watch(child, limits)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        printed.seek(0)
        counts.seek(0)
        output, reached = printed.read(1 << 16), counts.read()
    if cause := excess or _cause(status, bool(reached), output):
        return Verdict(f"{cause}\n{output}")
    return Verdict(None, Counter(json.loads(reached)))


def _be_the_case(play: Callable[[Case], None], case: Case, printed: int, counts: int) -> None:
    os.dup2(printed, 1)
    os.dup2(printed, 2)
    os.chdir(case.folder)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("error")
    for number in (signal.SIGSYS, signal.SIGTERM):
        faulthandler.register(number, 2, chain=True)
    try:
        play(case)
        os.write(counts, json.dumps(case.reached).encode())
    except BaseException as error:
        # Without the source lines, which a confined process cannot read.
        frames = traceback.walk_tb(error.__traceback__)
        lines = [f"  {frame.f_code.co_filename}:{line}\n" for frame, line in frames]
        os.write(2, f"{''.join(lines[-12:])}{error!r:.2000}\n".encode(errors="replace"))


def _cause(status: int, returned: bool, output: str) -> str | None:
    if "Sanitizer" in output or "runtime error" in output:
        return "sanitizer"
    if status == -signal.SIGSYS:
        return "host access"
    if status != 0:
        return "crash"
    if not returned:
        return "exception"
    return "stray output" if output else None


def _watch(child: int, limits: Limits) -> str | None:
    """Until the child ends, or is ended for passing a limit."""
    begun, most_bytes = time.monotonic(), _usage(os.getpid())[1] + limits.more_bytes
    handle, excess = os.pidfd_open(child), None
    while not excess and not select.select([handle], [], [], 0.05)[0]:
        seconds, resident = _usage(child)
        if seconds > limits.cpu_seconds or time.monotonic() - begun > limits.wall_seconds:
            excess = "hang"
        elif resident > most_bytes:
            excess = "memory"
    if excess:
        os.kill(child, signal.SIGTERM)
    os.close(handle)
    return excess


def _usage(process: int) -> tuple[float, int]:
    """CPU seconds and resident bytes."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    ticks, pages = int(fields[11]) + int(fields[12]), int(fields[21])
    return ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE")
