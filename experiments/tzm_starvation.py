"""A real-time task keeps the S-VM busy for a part of each tick, while the NS-VM runs the message
test. The paper has no figure for this. Its text says that the NS-VM's share falls linearly on
one core, to nothing, and stays flat in AMP.
"""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab
from twoworlds._plots import PUBLISHED, panels
from twoworlds.experiments._tzm import LABELS, score, thread_metric, window_ms

LOADS = (0, 25, 50, 75, 100)
VMS = ("ns_vm", "amp_ns_vm")


def run(lab: Lab) -> Outcome:
    window = window_ms(lab)
    points = {}
    for vm in VMS:
        for load in LOADS:
            busy = {
                "partitions.s_vm.program": "load",
                "partitions.s_vm.defines": {"LOAD_PERCENT": load},
            }
            points[vm, load] = replace(
                thread_metric(lab, vm, "message", busy),
                limit=f"{2 * window + 50}ms",
                may_starve=True,
            )
    scores = {key: score(measurement, window) for key, measurement in lab.measure(points).items()}
    values = {f"{vm}/{load}": 100 * value / scores[vm, 0] for (vm, load), value in scores.items()}
    samples = pd.DataFrame(
        [(*key, value) for key, value in scores.items()], columns=["vm", "load", "score"]
    )
    return Outcome(values, samples, dict.fromkeys(values, "% of unloaded"))


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(1, 1, width=7)
    axes.plot([0, 100], [100, 0], [0, 100], [100, 100], color=PUBLISHED, linewidth=6, alpha=0.5)[
        0
    ].set_label("the paper's text")
    for vm in VMS:
        axes.plot(
            LOADS, rows.loc[[f"{vm}/{load}" for load in LOADS], "simulated"], "o-", label=LABELS[vm]
        )
    axes.set(xlabel="the S-VM's load, %", ylabel="the NS-VM's score, % of unloaded", xticks=LOADS)
    axes.legend()
    return figure


EXPERIMENT = Experiment(
    "tzm-starvation", "Starvation (Pinto et al., section V-A)", __doc__, run, draw
)
