"""Our own equivalents of the six programs run in a FreeRTOS task: natively, and then in the only
guest, which is switched out and in again once in each period. After one run to warm the caches, a
program repeats until it has filled 20 periods, so a loss can be off by one switch in 20. A quick
run fills two, and leaves out the large inputs: its means are those of the six small ones.

The native times are of other code on other inputs, and are not scored. Our files are in RAM, where
the paper used FatFs, and our basicmath uses the VFP and prints nothing.

A program loses the time of the switch, that of writing back what it has changed, and that of
fetching its data again. So ours rank by their working sets: bitcount loses least, and qsort most.
The paper gives the same explanation, but its bars rank the other way. There bitcount, with 512
bytes of data, loses 240 µs in each period, against Thread-Metric's 177 and qsort's 170 to 190.
Nothing in our model does that. The means at 20 and 10 ms are missed because of the programs with
the most data, which have time to dirty much of the L2. Five of the paper's twelve bars show a
smaller loss at 20 ms than its own switch takes.

The rows under `confined/` keep all lines in one 64 KiB way of the L2, and flush only that. The
switch is cheaper, but a program with more data misses the other ways all the time. For it,
confining wins only when switches are frequent.
"""

import math
from collections.abc import Sequence
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab, Measurement, Point
from twoworlds._plots import beside_published
from twoworlds.experiments._urtz import (
    NATIVE,
    PERIODS,
    Switching,
    against_native,
    draw_overheads,
    milliseconds,
    on_freertos,
    relative_rows,
    switchings,
)

PROGRAMS = ("basicmath", "bitcount", "qsort", "smoothing", "edges", "corners")
SLOWEST = 20  # a guest that is about so many times slower than native counts as starved


def window_ms(lab: Lab, switching: Switching) -> int:
    """Natively too it takes many runs, since they differ in what the L2 evicts."""
    period = milliseconds(PERIODS[0] if switching == NATIVE else switching[1])
    return math.ceil((2 if lab.quick else 20) * period)


def point(lab: Lab, name: str, switching: Switching, window: int, limit: float = 100) -> Point:
    program, size = name.split("_")
    defines = {"LARGE": int(size == "large"), "WINDOW_MS": window}
    system = on_freertos(lab, switching, f"automotive/{program}", defines)
    return Point(system, "microseconds", f"{limit:.3f}s", may_starve=switching != NATIVE)


def runs_per_second(measurement: Measurement) -> float:
    times = measurement.lines("microseconds")
    return 1e6 * measurement.lines("runs")[0][0] / times[0][0] if times else 0


def run(lab: Lab, periods: Sequence[str]) -> Outcome:
    sizes = ("small",) if lab.quick else ("large", "small")
    names = [f"{program}_{size}" for size in sizes for program in PROGRAMS]
    windows = {switching: window_ms(lab, switching) for switching in switchings(periods)}
    alone = lab.measure({(n, NATIVE): point(lab, n, NATIVE, windows[NATIVE]) for n in names})
    patience = {name: SLOWEST * (3 / runs_per_second(m) + 0.02) for (name, _), m in alone.items()}
    switched = {
        (name, how): point(lab, name, how, window, patience[name] + 2 * window / 1000)
        for name in names
        for how, window in windows.items()
        if how != NATIVE
    }
    speeds = {key: runs_per_second(m) for key, m in (alone | lab.measure(switched)).items()}
    samples = against_native(speeds, "runs_per_second")
    values, units = relative_rows(samples)
    native = {f"{name}/native_time": 1000 / speeds[name, NATIVE] for name in names}
    return Outcome(native | values, samples, units)


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    times = rows[rows.index.str.endswith("/native_time")]
    figure, native = draw_overheads(rows, samples, columns=len(PROGRAMS))
    labels = [key.split("/")[0].replace("_", " ") for key in times.index]
    beside_published(native, times, labels, title="Native time", unit="ms", number="{:.0f}")
    native.set_xticklabels(labels, rotation=30, ha="right")
    return figure


def over(*periods: str) -> Experiment:
    """The experiment at any switching periods, such as "2ms" and "500us", for `reproduce`."""
    return Experiment(
        "urtz-mibench",
        "MiBench's automotive programs by switching period (Martins et al., Fig. 7)",
        __doc__,
        partial(run, periods=periods or PERIODS),
        draw,
        board="zynq7000",
    )


EXPERIMENT = over()
