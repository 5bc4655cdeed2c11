"""The simulator's own speed and size."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from twoworlds._bench import comparison, processes, stopwatch
from twoworlds._bench.case import Case
from twoworlds._bench.linux import linux_jobs
from twoworlds._bench.simulators import require_qemu
from twoworlds._errors import InputError, suggest

if TYPE_CHECKING:
    import pandas as pd


def bench(
    *names: str,
    quick: bool = False,
    full: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
) -> "pd.DataFrame":
    """Measures twoworlds on this computer: against QEMU, against real time, and in memory.

    A name such as "compute" or "zynq7000/timed" chooses the cases that have all its parts.
    Linux, whose kernel must be built, needs `full` or the part "linux". Each case has a row:
    `case`, `value`, `unit`, `target` and `verdict`, and for a ratio `seconds`,
    `reference_seconds` and `instructions`. `on_progress` gets the cases done and the cases to run.
    """
    import pandas as pd

    cases = _chosen(_cases(quick), names, full)
    if any(case.needs_qemu for case in cases):
        require_qemu()
    report = on_progress or (lambda done, total: None)
    report(0, len(cases))
    rows = []
    for case in cases:
        reading = case.measure()
        about = {"unit": case.unit, "target": case.target, "verdict": case.verdict(reading.value)}
        rows.append({"case": case.name, "value": reading.value, **about, **asdict(reading)})
        report(len(rows), len(cases))
    return pd.DataFrame(rows).astype(
        {"seconds": "float", "reference_seconds": "float", "instructions": "Int64"}
    )


def _cases(quick: bool) -> list[Case]:
    linux = comparison.Comparison("zynq7000/linux", linux_jobs, quick)
    return [
        *comparison.cases(quick),
        *(linux.case(timing) for timing in (True, False)),
        *stopwatch.cases(quick),
        *processes.cases(quick),
    ]


def _chosen(cases: list[Case], names: Sequence[str], full: bool) -> list[Case]:
    def chooses(name: str, case: Case) -> bool:
        wanted, parts = set(filter(None, name.split("/"))), set(case.name.split("/"))
        return wanted <= parts and (full or "linux" in wanted or "linux" not in parts)

    known = {part for case in cases for part in case.name.split("/")}
    for name in names:
        for part in name.split("/"):
            if part not in known:
                raise InputError(f"unknown case {part!r}; {suggest(part, known)}")
        if not any(chooses(name, case) for case in cases):
            raise InputError(f"no case has all the parts of {name!r}")
    return [case for case in cases if any(chooses(name, case) for name in names or [""])]
