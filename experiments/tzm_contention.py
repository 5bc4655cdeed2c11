"""The S-VM runs the basic-processing test in each layout of Table II, with CPU1 off and with CPU1
running an idle FreeRTOS without its cache. Its loop fits CPU0's cache, so nearly all that it
loses is in its tick: a fetch in Handler mode fills no cache line, and goes to the port that
eSRAM and QSPI share. On a board, setting the cache's handler allocation bit should remove the
random layout's loss.

The figure's labels say -O2 and the text says -Os. We follow the figure; its scores are just
what GCC's loop at -O2 takes.
"""

import pandas as pd
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab
from twoworlds._plots import beside_published, panels
from twoworlds.experiments._tzm import LAYOUTS, score, thread_metric

WINDOWS_MS = {"O2": 1000, "O0": 2000}  # one pass is 0.03 % or less of each
# These depend on how much longer a tick is at -O0, and guided the guests' build settings.
INFORMED = ("pessimistic/O0/loss", "random/O0/loss", "common/O0/loss")


def run(lab: Lab) -> Outcome:
    windows = {level: window // (4 if lab.quick else 1) for level, window in WINDOWS_MS.items()}
    cases = [
        (layout, level)
        for level in windows
        for layout in LAYOUTS
        if lab.wants(f"tzm-contention/{layout}/{level}")
    ]
    measured = lab.measure(
        {
            (layout, level, cpu1): thread_metric(
                lab,
                "amp_s_vm",
                "basic",
                {**LAYOUTS[layout], "optimize": level, "partitions.ns_vm.start": cpu1},
                windows[level],
            )
            for layout, level in reversed(cases)
            for cpu1 in (True, False)
        }
    )
    values = {}
    for layout, level in cases:
        alone, beside = (
            score(measured[layout, level, cpu1], windows[level]) for cpu1 in (False, True)
        )
        values[f"{layout}/{level}/score_alone"] = alone
        values[f"{layout}/{level}/loss"] = 100 * (1 - beside / alone)
    samples = [
        (
            layout,
            level,
            cpu1,
            score(m, windows[level]),
            port,
            cause,
            culprit,
            cycles / (1000 * m.seconds),
        )
        for (layout, level, cpu1), m in measured.items()
        for (core, port, cause, culprit), cycles in m.stalls.items()
        if core == 0
    ]
    columns = [
        "layout",
        "level",
        "cpu1_on",
        "score",
        "port",
        "cause",
        "culprit",
        "stall_cycles_per_ms",
    ]
    return Outcome(values, pd.DataFrame(samples, columns=columns))


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, (scores, losses, causes) = panels(3, 1, height=2.9)
    cases = [f"{layout}/{level}" for layout in LAYOUTS for level in WINDOWS_MS]
    labels = [case.replace("/", "\n-") for case in cases]
    beside_published(
        scores,
        rows.loc[[f"{case}/score_alone" for case in cases]],
        labels,
        title="The S-VM's score with CPU1 off",
        unit="passes in 30 s",
        number="{:,.0f}",
    )
    beside_published(
        losses,
        rows.loc[[f"{case}/loss" for case in cases]],
        labels,
        title="What it loses with CPU1 on",
        unit="%",
        number="{:.2f}",
    )

    lost = samples[samples["culprit"] == 1].assign(case=samples["layout"] + "/" + samples["level"])
    waited = lost["cause"] == "contention"
    lost["why"] = ("waiting for the " + lost["port"] + " port").where(
        waited, "seeking again in flash"
    )
    table = lost.pivot_table("stall_cycles_per_ms", "case", "why", "sum").reindex(cases).fillna(0)
    bottom = pd.Series(0.0, cases)
    for why in table.loc[:, table.max() >= 0.5]:
        causes.bar(labels, table[why], 0.6, bottom=bottom, label=why)
        bottom += table[why]
    causes.bar_label(
        causes.bar(labels, 0, bottom=bottom), [f"{total:,.0f}" for total in bottom], fontsize=7
    )
    causes.set(
        title="Where the lost cycles went: CPU0's stalls that CPU1 caused",
        ylabel="cycles per ms",
        ylim=(0, 1.15 * bottom.max() + 1),
    )
    if bottom.any():
        causes.legend()
    return figure


EXPERIMENT = Experiment(
    "tzm-contention",
    "Contention by memory layout (Pinto et al., Fig. 8)",
    __doc__,
    run,
    draw,
    INFORMED,
)
