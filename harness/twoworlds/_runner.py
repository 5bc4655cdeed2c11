"""Evaluates many systems: in parallel, each only once, and none at the cost of the others."""

import json
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import closing
from pathlib import Path
from typing import Any

from twoworlds._lab import CORES, local_processes
from twoworlds._measure import Evaluation, Job, Readings, explain, prepare, simulate
from twoworlds._output import NO_ROOM, write_whole
from twoworlds._system import System
from twoworlds._toolchain import CACHE_FORMAT, cache_folder

_IN_FLIGHT = 256  # jobs with someone else's executor; each holds its firmware in memory

Finished = Generator[tuple[int, Evaluation], None, None]


def evaluate_all(
    systems: Sequence[System],
    *,
    profile: bool = False,
    executor: Executor | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> list[Evaluation]:
    """In the order of `systems`. One that fails has an `error`; nothing is raised for it.

    Firmware is always built on this computer, and each result is cached here as it arrives.
    `executor` only simulates. `on_progress` gets the points done and the points in all.
    A full disk here is no point's fault, and is raised.
    """
    report = on_progress or (lambda done, total: None)
    results: dict[int, Evaluation] = {}
    report(0, len(systems))
    finished = _elsewhere(systems, profile, executor) if executor else _here(systems, profile)
    with closing(finished):
        for index, evaluation in finished:
            results[index] = evaluation
            report(len(results), len(systems))
    return [results[index] for index in range(len(systems))]


def _entry(job: Job) -> Path:
    return cache_folder() / "points" / f"{CACHE_FORMAT}-{job.key()}.json"


def _recall(system: System, profile: bool) -> Evaluation | Job:
    job = prepare(system, profile=profile)
    try:
        return Evaluation.of(system, json.loads(_entry(job).read_bytes()), cached=True)
    except (OSError, ValueError, LookupError, TypeError):  # absent, or damaged
        return job


def _remember(system: System, job: Job, readings: Readings) -> Evaluation:
    write_whole(_entry(job), json.dumps(readings).encode())
    return Evaluation.of(system, readings)


def _evaluate(system: System, profile: bool) -> Evaluation:
    try:
        found = _recall(system, profile)
        return _remember(system, found, simulate(found)) if isinstance(found, Job) else found
    except Exception as error:
        return _failed(error)


def _failed(error: Exception) -> Evaluation:
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        raise error
    return Evaluation(error=explain(error))


def _here(systems: Sequence[System], profile: bool) -> Finished:
    """A process that dies takes its whole pool with it. The points that were under way are then
    tried again one by one, which shows whose fault it was."""
    waiting = deque(range(len(systems)))
    while waiting:
        suspects = yield from _until_a_death(systems, profile, waiting, CORES)
        for index in suspects:
            if (yield from _until_a_death(systems, profile, deque([index]), 1)):
                yield index, Evaluation(error="the process that simulated it died, twice")


def _until_a_death(
    systems: Sequence[System], profile: bool, waiting: deque[int], width: int
) -> Generator[tuple[int, Evaluation], None, list[int]]:
    running: dict[Future[Evaluation], int] = {}
    with local_processes(None, min(width, len(waiting))) as pool:
        try:
            while waiting or running:
                while waiting and len(running) < width:
                    future = pool.submit(_evaluate, systems[waiting[0]], profile)
                    running[future] = waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    evaluation = future.result()
                    yield running.pop(future), evaluation
        except BrokenExecutor:
            pass
    return list(running.values())


def _elsewhere(systems: Sequence[System], profile: bool, executor: Executor) -> Finished:
    waiting = deque(range(len(systems)))
    running: dict[Future[Any], tuple[int, Job | None]] = {}
    builders = ThreadPoolExecutor(CORES)
    try:
        while waiting or running:
            while waiting and len(running) < _IN_FLIGHT:
                index = waiting.popleft()
                running[builders.submit(_recall, systems[index], profile)] = index, None
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index, job = running.pop(future)
                try:
                    found = future.result()
                    if isinstance(found, Job):
                        running[executor.submit(simulate, found)] = index, found
                        continue
                    evaluation = _remember(systems[index], job, found) if job else found
                except CancelledError:
                    evaluation = Evaluation(error="the scheduler dropped it, or has gone")
                except Exception as error:
                    remote = job is not None and future.exception() is not None
                    evaluation = Evaluation(error=explain(error)) if remote else _failed(error)
                yield index, evaluation
    finally:
        for future in running:
            future.cancel()
        builders.shutdown()
