"""Each Thread-Metric test runs on FreeRTOS with a 1 ms tick: natively, and then as the only guest,
which is switched out and in again once in each period. The two images differ in one byte. The
window is a whole number of ticks and of periods, and starts after the first switch. All is built
with -O3.

The tests use only a few kilobytes, so they lose little more than the time of the switch. The rows
under `confined/` keep all lines in one way of the L2 and flush only that. It holds all that these
tests use, and so wins at every period.

The native scores measure the kernel, and the cost of its barriers. Ours is FreeRTOS 11.2 without
assertions, and saves the VFP's registers for every task; the paper gives no version. Each critical
section of the Cortex-A9 port has six DSBs and six ISBs. All tests but the cooperative one have two
or more for each count, so their scores follow the board's `pipeline.barrier`.
"""

import math
from collections.abc import Sequence
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab, Point
from twoworlds._plots import beside_published
from twoworlds.experiments._tzm import TESTS, score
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


def timing(lab: Lab, periods: Sequence[str]) -> dict[str, int]:
    """The same for all periods, since other constants would move the code."""
    lengths = [milliseconds(period) for period in periods]
    longest = math.ceil(max(lengths))
    step = min(math.lcm(*(length.numerator for length in lengths)), 50 * longest)
    window = step * math.ceil((10 if lab.quick else 100) / step)
    return {"WARM_UP_MS": longest + 1, "WINDOW_MS": window}


def point(lab: Lab, test: str, switching: Switching, defines: dict[str, int]) -> Point:
    system = on_freertos(lab, switching, f"thread-metric/{test}", defines)
    limit = f"{sum(defines.values()) + 50}ms"
    return Point(system, "score", limit, may_starve=switching != NATIVE)


def run(lab: Lab, periods: Sequence[str]) -> Outcome:
    defines = timing(lab, periods)
    measured = lab.measure(
        {(t, how): point(lab, t, how, defines) for t in TESTS for how in switchings(periods)}
    )
    scores = {key: score(m, defines["WINDOW_MS"]) for key, m in measured.items()}
    samples = against_native(scores, "score")
    values, units = relative_rows(samples)
    native = {f"{test}/native_score": scores[test, NATIVE] for test in TESTS}
    return Outcome(native | values, samples, units)


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, native = draw_overheads(rows, samples, columns=len(TESTS))
    millions = rows.loc[[f"{test}/native_score" for test in TESTS]]
    millions[["simulated", "published"]] /= 1e6
    labels = list(TESTS.values())
    beside_published(native, millions, labels, title="Native score", unit="millions in 30 s")
    return figure


def over(*periods: str) -> Experiment:
    """The experiment at any switching periods, such as "2ms" and "500us", for `reproduce`."""
    return Experiment(
        "urtz-thread-metric",
        "Thread-Metric by switching period (Martins et al., Fig. 6)",
        __doc__,
        partial(run, periods=periods or PERIODS),
        draw,
        board="zynq7000",
    )


EXPERIMENT = over()
