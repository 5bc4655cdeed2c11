"""The seven tests run in one VM while the other idles with a shorter and shorter tick. Each point
is their geometric mean. On one core every S-VM tick costs the NS-VM two world switches, the
tick handler and a pass of the idle task.

At 1 ms this is the experiment of Fig. 5, but the paper's losses here are 1.6 times those there.
Ours are a little below Fig. 5's, so they fall short of this figure at every rate.
"""

import pandas as pd
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab
from twoworlds._plots import beside_published, panels
from twoworlds.experiments._tzm import (
    CONFIGURATIONS,
    TESTS,
    mean_percent,
    relative_scores,
    thread_metric,
)

PERIODS = ("1000us", "500us", "200us", "100us")


def run(lab: Lab) -> Outcome:
    samples = relative_scores(
        lab,
        {
            (f"{period}/{vm}", test): thread_metric(
                lab, vm, test, {f"partitions.{CONFIGURATIONS[vm][2]}.tick": period}
            )
            for period in PERIODS
            for vm in ("ns_vm", "amp_s_vm", "amp_ns_vm")
            for test in TESTS
        },
    )
    values = {}
    for period in PERIODS:
        values[f"{period}/ns_vm_loss"] = 100 - mean_percent(samples, f"{period}/ns_vm")
        values[f"{period}/amp_s_vm_loss"] = 100 - mean_percent(samples, f"{period}/amp_s_vm")
        values[f"{period}/amp_ns_vm"] = mean_percent(samples, f"{period}/amp_ns_vm")
    return Outcome(values, samples)


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, each = panels(1, 3, width=11)
    series = (
        ("ns_vm_loss", "NS-VM", "% lost"),
        ("amp_s_vm_loss", "AMP S-VM", "% lost"),
        ("amp_ns_vm", "AMP NS-VM", "% of native"),
    )
    for axes, (name, title, unit) in zip(each, series, strict=True):
        labels = [period.replace("us", " µs") for period in PERIODS]
        beside_published(
            axes,
            rows.loc[[f"{period}/{name}" for period in PERIODS]],
            labels,
            title=title,
            unit=unit,
            number="{:.2f}",
        )
        axes.set_xlabel("the other VM's tick")
    return figure


EXPERIMENT = Experiment(
    "tzm-systick", "The cost of the other VM's tick (Pinto et al., Fig. 6)", __doc__, run, draw
)
