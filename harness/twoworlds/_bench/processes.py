"""Cases that need a process of their own: for its peak of memory, or to choose its cores."""

import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from time import perf_counter
from typing import Any

from twoworlds._bench.case import Case, Reading
from twoworlds._bench.systems import sorting_guest, two_busy_cores
from twoworlds._lab import MeasurementError
from twoworlds._machine import Machine
from twoworlds._system import build

# With the simulated milliseconds of the shorter run.
_POINTS = {"musca-a": (two_busy_cores, 100), "zynq7000": (sorting_guest, 500)}
_GRID = {"memories.esram.wait_states": (0, 1), "bridge.cycles": (3, 4, 5, 6)}


def _apart(
    function: Callable[..., object], *arguments: object, cores: int = 1, cache: str | None = None
) -> Any:
    """Calls a function of this module in a new interpreter, on the first few of our cores."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    program = (
        f"import json, os; os.sched_setaffinity(0, {allowed}); import {__name__} as module; "
        f"print(json.dumps(module.{function.__name__}(*{arguments!r})))"
    )
    environment = os.environ | ({"TWOWORLDS_CACHE": cache} if cache else {})
    done = subprocess.run(
        [sys.executable, "-P", "-c", program], env=environment, capture_output=True, text=True
    )
    if done.returncode:
        raise MeasurementError(f"a measuring process failed:\n{done.stderr[-1000:]}")
    return json.loads(done.stdout)


def peak_megabytes() -> float:
    """getrusage would count the peak of the process that started this one."""
    kibibytes = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return int(kibibytes) * 1024 / 1e6


def _peaks(board: str, quick: bool) -> tuple[float, float]:
    """After a run, and after nine more of that length."""
    import twoworlds._reproduce  # noqa: F401  (an experiment's workers carry all that it imports)

    system, milliseconds = _POINTS[board]
    milliseconds //= 5 if quick else 1
    machine = Machine.from_system(system())
    machine.run(f"{milliseconds}ms")
    early = peak_megabytes()
    machine.run(f"{9 * milliseconds}ms")
    return early, peak_megabytes()


def _build_for_sweep() -> None:
    build(two_busy_cores())


def _sweep_seconds(quick: bool) -> float:
    from twoworlds._sweep import sweep

    system = two_busy_cores().with_settings({"measure.time": "20ms" if quick else "100ms"})
    start = perf_counter()
    table = sweep(system, _GRID)
    seconds = perf_counter() - start
    if problems := set(table["problem"]) - {""}:
        raise MeasurementError("\n".join(problems))
    return seconds


def _two_workers(quick: bool) -> Reading:
    if len(os.sched_getaffinity(0)) < 2:
        return Reading(math.nan)
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        _apart(_build_for_sweep, cache=folder)
        for cores in (1, 2):
            seconds[cores] = _apart(_sweep_seconds, quick, cores=cores, cache=folder)
            shutil.rmtree(Path(folder, "points"))
    return Reading(seconds[1] / seconds[2], seconds[2], seconds[1])


def _memory_cases(board: str, quick: bool) -> Iterator[Case]:
    peaks = cache(partial(_apart, _peaks, board, quick))
    yield Case(f"{board}/footprint/peak", "MB", lambda: Reading(peaks()[1]), at_most=300)
    yield Case(
        f"{board}/footprint/growth", "MB", lambda: Reading(peaks()[1] - peaks()[0]), at_most=5
    )


def cases(quick: bool) -> Iterator[Case]:
    for board in _POINTS:
        yield from _memory_cases(board, quick)
    yield Case("sweep", "x one worker", partial(_two_workers, quick), at_least=1.8)
