"""Where experiments have their points measured."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Executor, Future, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from twoworlds._board import Board
from twoworlds._document import Settings
from twoworlds._machine import Machine
from twoworlds._system import System, load_system

Key = TypeVar("Key")
Stall = tuple[int, str, str, int]  # core, port, cause, culprit

CORES = len(os.sched_getaffinity(0))
_BOOT = "20ms"


class MeasurementError(Exception):
    """Firmware did not report what an experiment needs."""


@dataclass(frozen=True)
class Prebuilt:
    """What no system file describes: one image, alone on a board."""

    board: Board
    image: Path


@dataclass(frozen=True)
class Point:
    """One run, until the firmware prints a line that starts with the word `until`.

    With no `until` it runs to the limit. `read` then fetches what the firmware has left in memory.
    """

    system: System | Prebuilt
    until: str = ""
    limit: str = "10s"
    may_starve: bool = False
    read: Callable[[Machine], Any] | None = None


@dataclass(frozen=True)
class Measurement:
    console: str
    seconds: float  # simulated after the boot, as are the stalls
    stalls: dict[Stall, int]
    reading: Any = None

    def lines(self, word: str) -> list[list[int]]:
        """The numbers of each line that starts with `word`."""
        lines = (line.split() for line in self.console.splitlines())
        return [[int(number) for number in line[1:]] for line in lines if line[:1] == [word]]


def _stalls(machine: Machine) -> dict[Stall, int]:
    totals: dict[Stall, int] = {}
    for core, port, _, cause, culprit, cycles in machine._platform.stalls():
        totals[core, port, cause, culprit] = totals.get((core, port, cause, culprit), 0) + cycles
    return totals


def _measure(point: Point) -> Measurement:
    system = point.system
    if isinstance(system, Prebuilt):
        name, machine = system.image, Machine(system.board, [system.image])
    else:
        name, machine = system._document.path, Machine.from_system(system)
    machine.run(_BOOT)
    start, before = machine.time, _stalls(machine)
    reported = point.until and point.until in machine.console
    stop = "output" if reported else machine.run(point.limit, until=point.until)
    if stop == "output" and not machine.console.endswith("\n"):
        machine.run("100ms", until="\n")
    finished = stop == ("output" if point.until else "time")
    if "error" in machine.console or not (finished or point.may_starve):
        clues = "\n".join([machine.console[-400:], *map(str, machine.events[:3])]).strip()
        raise MeasurementError(
            f"{name}: no {point.until!r} was reported; stopped by {stop}\n{clues}"
        )
    stalls = {key: cycles - before.get(key, 0) for key, cycles in _stalls(machine).items()}
    reading = point.read(machine) if point.read else None
    return Measurement(machine.console, machine.time - start, stalls, reading)


def _serve_parent() -> None:
    """Ctrl-C is left to the parent, and a worker does not outlive it, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def local_processes(executor: Executor | None, count: int = CORES) -> Iterator[Executor]:
    """The user's executor, or else one process for each core."""
    if executor:
        yield executor
        return
    # Forking needs no importable __main__, so it works from scripts and notebooks alike.
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _serve_parent)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


class Lab:
    """Runs points in parallel, each only once."""

    def __init__(
        self,
        executor: Executor,
        board: Board,
        *,
        quick: bool,
        seed: int = 1,
        only: Collection[str] | None = None,
    ) -> None:
        self.board = board
        self.quick = quick
        self.seed = seed
        self.on_progress: Callable[[int, int], None] = lambda done, total: None
        self._executor = executor
        self._only = only
        self._runs: dict[str, Future[Measurement]] = {}

    def wants(self, prefix: str) -> bool:
        """Whether any row whose id starts with `prefix` is asked for."""
        return self._only is None or any(row.startswith(prefix) for row in self._only)

    def system(self, name: str, settings: Settings) -> System:
        return load_system(name, settings, self.board)

    def measure(self, points: Mapping[Key, Point]) -> dict[Key, Measurement]:
        futures = {key: self._submit(point) for key, point in points.items()}
        distinct = set(futures.values())
        self.on_progress(0, len(distinct))
        for done, future in enumerate(as_completed(distinct), 1):
            future.result()
            self.on_progress(done, len(distinct))
        return {key: future.result() for key, future in futures.items()}

    def _submit(self, point: Point) -> Future[Measurement]:
        system = point.system.image if isinstance(point.system, Prebuilt) else point.system._file
        key = repr((system, point.until, point.limit, point.read))
        if key not in self._runs:
            self._runs[key] = self._executor.submit(_measure, point)
        return self._runs[key]
