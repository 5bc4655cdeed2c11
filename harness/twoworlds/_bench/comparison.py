"""The same work on both simulators."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from twoworlds._bench.case import Case, Reading, repeats
from twoworlds._bench.images import JUNO, MUSCA_A, WORKLOADS, ZYNQ, Target
from twoworlds._bench.simulators import QEMU, Run, on_qemu, on_twoworlds
from twoworlds._lab import MeasurementError

# Enough to dwarf the noise in a start-up. A quick run has a quarter, or at least one.
_ROUNDS = {
    "musca-a": {"compute": 1, "memory": 8, "thread-metric": 10_000, "switches": 60_000},
    "zynq7000": {"compute": 4, "memory": 1, "thread-metric": 10_000, "switches": 60_000},
    "juno": {"compute": 4, "memory": 1},
}
_TARGETS = {("compute", True): 0.5, ("compute", False): 1.2}  # by workload and timing


@dataclass(frozen=True)
class Job:
    """An image, and one that only starts and exits."""

    work: Path
    start_up: Path


@dataclass(frozen=True)
class Jobs:
    board: str
    ours: list[Job]
    qemu_options: tuple[str, ...]
    theirs: list[Job]
    qemu: str = QEMU


class Comparison:
    """Nothing is built or run until a case asks. Its two cases share QEMU's runs."""

    def __init__(self, name: str, build: Callable[[], Jobs], quick: bool) -> None:
        self._name = name
        self._build = build
        self._quick = quick

    def case(self, timing: bool, at_least: float | None = None) -> Case:
        name = f"{self._name}/{'timed' if timing else 'untimed'}"
        return Case(name, "x QEMU", partial(self._measure, timing), at_least, needs_qemu=True)

    @cached_property
    def _jobs(self) -> Jobs:
        return self._build()

    @cached_property
    def _on_qemu(self) -> Run:
        jobs = self._jobs
        return self._total(partial(on_qemu, jobs.qemu_options, qemu=jobs.qemu), jobs.theirs)

    def _measure(self, timing: bool) -> Reading:
        theirs = self._on_qemu
        ours = self._total(partial(on_twoworlds, self._jobs.board, timing=timing), self._jobs.ours)
        if ours.output != theirs.output:
            raise MeasurementError(
                f"{self._name}: the checksums are {ours.output}, but {theirs.output} on QEMU"
            )
        if min(ours.seconds, theirs.seconds) <= 0:  # noise in a start-up has hidden the work
            return Reading(math.nan)
        ratio = theirs.seconds / ours.seconds
        return Reading(ratio, ours.seconds, theirs.seconds, ours.instructions)

    def _total(self, simulate: Callable[[Path], Run], jobs: list[Job]) -> Run:
        """Without the start-ups, and with the checksums alone as its output."""
        seconds, instructions = 0.0, 0
        checksums: list[str] = []
        for job in jobs:
            runs = [(simulate(job.work), simulate(job.start_up)) for _ in repeats(self._quick)]
            work, start_up = (
                min(kind, key=lambda run: run.seconds) for kind in zip(*runs, strict=True)
            )
            seconds += work.seconds - start_up.seconds
            instructions += work.instructions - start_up.instructions
            checksums += {self._checksum(run.output) for run, _ in runs}
        return Run(seconds, " ".join(checksums), instructions)

    def _checksum(self, output: str) -> str:
        found = re.search(r"^checksum (\w+)", output, re.MULTILINE)
        if found is None or re.search("^error", output, re.MULTILINE):
            raise MeasurementError(f"{self._name}: the firmware failed:\n{output[-400:]}")
        return found[1]


def bare_metal_jobs(target: Target, workload: str, rounds: int) -> Jobs:
    programs = WORKLOADS[workload](target)
    ours, theirs = (
        [Job(p.image(rounds, for_qemu=qemu), p.image(0, for_qemu=qemu)) for p in programs]
        for qemu in (False, True)
    )
    return Jobs(target.board, ours, ("-serial", "none", *target.qemu_options), theirs, target.qemu)


def cases(quick: bool) -> Iterator[Case]:
    for target in (MUSCA_A, ZYNQ, JUNO):
        for workload, rounds in _ROUNDS[target.board].items():
            build = partial(
                bare_metal_jobs, target, workload, max(1, rounds // (4 if quick else 1))
            )
            comparison = Comparison(f"{target.board}/{workload}", build, quick)
            for timing in (True, False):
                yield comparison.case(timing, _TARGETS.get((workload, timing)))
