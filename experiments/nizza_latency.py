"""The paper's figures are from an NVIDIA Tegra2, and ours from the Zynq with its cores at 1 GHz.

In the `secure` rows (Fig. 13) a task with the highest priority waits for TTC0's interrupt, and
reads from the count how late it is. It is alone, or above a busy guest, a flooder in a task, or a
flooder in a guest. In the `normal` rows (Fig. 14) a guest idles between the interrupts of its
virtual timer, and the handler asks the VMM how late it is. It is alone, or above a flooder in a
task. A flooder gets 4 ms or more between two interrupts, in which it replaces all of the L2, and
TTC0 then counts in steps of 96 ns. An observed maximum is no bound.

Without a flooder our paths are shorter than the paper's: the kernel is small, statically configured
and in the caches. With one, every line on the path comes from DDR, and instruction misses take two
thirds of the time. The paper does not give its period, so its flooder may have left more in the L2.
Nothing in an idle guest comes near the paper's worst 2,750 µs.
"""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab, Point
from twoworlds._machine import Machine
from twoworlds._nizza.readings import lateness_samples, newest, words
from twoworlds._plots import PALETTE, beside_published, panels
from twoworlds.experiments._nizza import READY, guest, guest_name, microseconds_per_cycle, scenario

SAMPLES = 200
WARM_UP = 3  # periods
LINUX_TICK_US = 10_000
FLOODER = {"kind": "task", "program": "flooder", "priority": 1}
CASES = {
    "secure/alone": "alone",
    "secure/normal_world": "busy guest",
    "secure/flooder": "Secure flooder",
    "secure/normal_flooder": "guest flooder",
    "normal/alone": "alone",
    "normal/flooder": "Secure flooder",
}


def sample(in_task: bool, period_us: int, count: int, machine: Machine) -> list[int]:
    machine.run(f"{(WARM_UP + count) * period_us}us")
    if in_task:
        (periods,) = words(machine, "periods", "realtime")
        return newest(words(machine, "latencies", "realtime"), periods)[-count:]
    return lateness_samples(machine, "guest")[-count:]


def point(lab: Lab, case: str, count: int) -> Point:
    in_task, period_us = case.startswith("secure"), 4000 if "flooder" in case else 390
    # A report would be a load of its own.
    timed = {"tick": f"{period_us}us", "defines": {"SEED": lab.seed, "REPORT_EVERY": 1 << 30}}
    partitions: dict[str, dict[str, object]] = {}
    if in_task:
        task = {"kind": "task", "program": "realtime", "priority": 100, "threads": 2}
        partitions["realtime"] = {**task, "devices": ["ttc0"], **timed}
    else:
        partitions["guest"] = guest(lab, "lateness") | timed
        period_us = period_us if lab.quick else LINUX_TICK_US
    if case.endswith("/flooder"):
        partitions["flooder"] = {**FLOODER}
    elif "normal_" in case:
        partitions["guest"] = guest(lab, "flooder" if "flooder" in case else "spin")
    system = scenario(lab, partitions, measure=not in_task)
    read = partial(sample, in_task, period_us, count)
    if "guest" in partitions and not lab.quick:
        return Point(system, READY, read=read)
    return Point(system, limit="1us", read=read)


def run(lab: Lab, count: int = SAMPLES) -> Outcome:
    points = {case: point(lab, case, count // 10 if lab.quick else count) for case in CASES}
    samples = pd.DataFrame(
        [
            (case, guest_name(lab) if "normal" in case else "none", cycles)
            for case, measurement in lab.measure(points).items()
            for cycles in measurement.reading
        ],
        columns=["case", "guest", "us"],
    )
    samples["us"] *= microseconds_per_cycle(scenario(lab, {"flooder": FLOODER}))
    values: dict[str, float] = {}
    for case, seen in samples.groupby("case", sort=False):
        values |= {f"{case}/mean": seen["us"].mean(), f"{case}/worst": seen["us"].max()}
    note = f'In each row whose name has "normal" in it, the normal world ran {guest_name(lab)}.'
    return Outcome(values, samples, dict.fromkeys(values, "us"), note)


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, each = panels(2, 2, width=13)
    bins = list(np.geomspace(0.7 * samples["us"].min(), 1.5 * samples["us"].max(), 140))
    titles = {"secure": "To a Secure task", "normal": f"To {samples['guest'].iloc[-1]}"}
    for (world, title), histogram, bars in zip(titles.items(), each[:2], each[2:], strict=True):
        cases = [case for case in CASES if case.startswith(world)]
        for case in cases:
            us = samples.loc[samples["case"] == case, "us"]
            colour = PALETTE[[*CASES.values()].index(CASES[case])]
            weights = np.full(len(us), 100 / len(us))
            histogram.hist(us, bins, weights=weights, color=colour, label=CASES[case])
            mean = rows["published"][f"{case}/mean"]
            histogram.plot(mean, 0, "^", color=colour, mec="black", clip_on=False, zorder=3)
        histogram.plot([], "^", color="white", mec="black", label="paper's mean")
        histogram.set(title=title, xscale="log", xlabel="µs", ylabel="%", ylim=(0, 120))
        histogram.xaxis.set_major_formatter("{x:g}")
        histogram.legend(ncols=5, fontsize=8, loc="upper left", columnspacing=1, handlelength=1)

        shown = [(case, end) for case in cases for end in ("mean", "worst")]
        beside_published(
            bars,
            rows.loc[[f"{case}/{end}" for case, end in shown]],
            [f"{CASES[case].replace(' ', chr(10))}\n{end}" for case, end in shown],
            title="By what else runs",
            unit="µs",
            number="{:,.1f}" if world == "normal" else "{:.2f}",
        )
        bars.tick_params(axis="x", labelsize=8)
    each[3].set_yscale("log")
    each[3].set_ylim(1, 2e4)
    return figure


EXPERIMENT = Experiment(
    "nizza-latency",
    "Interrupt latency (Frenzel et al., Figs. 13 and 14)",
    __doc__,
    run,
    draw,
    board="zynq7000",
)
