"""Two guests have time domains of 10 ms, and two tasks share 10 ms of domain 0. The handler has the
highest priority: a guest with a critical interrupt of the global timer, or a task that is blocked
on the port of TTC0's. The others are idle. The timer interrupts once in each 10 ms, at a seeded
time in the middle 6 ms of a domain, so the schedule says who was running. The handler's guest has a
1 ms tick, and runs just before domain 0, so that no cache is flushed on the way back from a task.

The authors' period was that of the domains too, so their interrupts never met a switch, which
cannot be preempted. In the `any_time` rows the period drifts against the schedule, and some do. An
observed maximum is no bound.

Three cases are missed. In the handler's own guest, each interrupt is the first since the caches
were flushed, and waits for DDR; one that follows another (`any_time/best`) is faster than the
paper's. One that arrives in a task needs a switch (see urtz-switch), and before it the trap, the
delivery and the scheduler. The paper's figures leave about 10 µs for those, and ours 3.
"""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab, Point
from twoworlds._plots import PALETTE, beside_published, panels
from twoworlds.experiments._urtz import microseconds_per_cycle, read_arrays, scenario

SAMPLES = 900  # in each run
# Who has each domain, from the one in which the handler starts.
RUNNING = {
    "guest": ("while_self", "while_task", "while_guest"),
    "task": ("while_guest", "while_guest", "while_task"),
}
LABELS = {"while_self": "in itself", "while_task": "in a task", "while_guest": "in a guest"}
PERIODS_US = {"locked": 10_000, "drifting": 8_900}


def point(lab: Lab, handler: str, period: int, samples: int) -> Point:
    guest, task = {"program": "idle", "budget": "10ms"}, {"program": "idle", "kind": "task"}
    partitions: dict[str, dict[str, object]] = {
        "other_guest": {**guest},
        "guest": {**guest},
        "task": {**task},
        "other_task": {**task, "priority": 0},
    }
    partitions[handler] |= {
        "program": "latency",
        "priority": 2,
        "defines": {"SAMPLES": samples, "PERIOD_US": period, "SEED": lab.seed},
    }
    critical = {"global_timer_irq": ["set_critical", "complete"]}
    partitions[handler] |= (
        {"devices": ["uart1", "global_timer"], "capabilities": critical}
        if handler == "guest"
        else {"devices": ["uart1", "ttc0"], "ports": ["interrupts"]}
    )
    system = scenario(lab, partitions, domain0="10ms", slice="1s")
    return Point(system, "samples", "60s", read=partial(read_arrays, handler, ["latencies"]))


def run(lab: Lab, count: int = SAMPLES) -> Outcome:
    points = {
        (handler, phase): point(lab, handler, period, count // 10 if lab.quick else count)
        for handler in RUNNING
        for phase, period in PERIODS_US.items()
    }
    samples = pd.DataFrame(
        [
            (handler, RUNNING[handler][n % 3] if phase == "locked" else "any_time", cycles)
            for (handler, phase), measurement in lab.measure(points).items()
            for n, cycles in enumerate(measurement.reading["latencies"])
            if n >= 3  # the first cycle of the schedule warms the caches
        ],
        columns=["handler", "running", "us"],
    )
    samples["us"] *= microseconds_per_cycle(lab)
    values: dict[str, float] = {}
    for case, seen in samples.groupby(samples["handler"] + "/" + samples["running"], sort=False):
        values |= {f"{case}/mean": seen["us"].mean(), f"{case}/worst": seen["us"].max()}
    values["guest/any_time/best"] = samples.query("handler == 'guest'")["us"].min()
    return Outcome(values, samples, dict.fromkeys(values, "us"))


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, each = panels(2, 2, width=13)
    bins = list(np.geomspace(0.8 * samples["us"].min(), 1.2 * samples["us"].max(), 160))
    for handler, histogram, bars in zip(RUNNING, each[:2], each[2:], strict=True):
        seen = samples[samples["handler"] == handler]
        locked = (seen["running"] != "any_time").sum()
        cases = [case for case in LABELS if case in RUNNING[handler]]
        for case in cases:
            us, colour = seen.loc[seen["running"] == case, "us"], PALETTE[[*LABELS].index(case)]
            weights = np.full(len(us), 100 / locked)
            histogram.hist(us, bins, weights=weights, color=colour, label=LABELS[case])
            mean = rows["published"][f"{handler}/{case}/mean"]
            histogram.plot(mean, 0, "^", color=colour, mec="black", clip_on=False, zorder=3)
        histogram.plot([], "^", color="white", mec="black", label="the paper's mean")
        histogram.set(title=f"A {handler} handles it", xscale="log", xlabel="µs", ylabel="%")
        histogram.xaxis.set_major_formatter("{x:g}")
        histogram.margins(y=0.25)
        histogram.legend(ncols=4, fontsize=8, loc="upper left")

        shown = [(case, end) for case in [*cases, "any_time"] for end in ("mean", "worst")]
        beside_published(
            bars,
            rows.loc[[f"{handler}/{case}/{end}" for case, end in shown]],
            [f"{LABELS.get(case, 'any time')}\n{end}" for case, end in shown],
            title="By where it arrives",
            unit="µs",
            number="{:.3g}",
        )
        bars.tick_params(axis="x", labelsize=8)
    return figure


EXPERIMENT = Experiment(
    "urtz-latency",
    "Interrupt latency (Martins et al., Fig. 8)",
    __doc__,
    run,
    draw,
    board="zynq7000",
)
