"""Figs. 8 to 12 and Tables 1 and 2 of Frenzel et al., from the rows of nizza-linux."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from twoworlds._plots import PALETTE, PUBLISHED, panels
from twoworlds.experiments._nizza_lines import draw_lines

_SLOWER = "% more time than native"
_L4LINUX = pd.Series({"download/overhead": 40})  # the paper's text gives no other workload's


def _operations(axes: Axes, samples: pd.DataFrame, group: str, title: str) -> None:
    shown = samples[(samples["access"] == "direct") & (samples["group"] == group)]
    bars = axes.bar(shown["name"].str.replace("_", "\n"), shown["overhead"], 0.6)
    axes.bar_label(bars, fmt="{:.2f}", fontsize=7)
    axes.set(title=title, ylabel=_SLOWER)
    axes.margins(y=0.2)


def _workloads(axes: Axes, rows: pd.DataFrame, names: list[str]) -> None:
    x = np.arange(len(names))
    series = {
        "TZ-Linux": (PALETTE[0], rows["simulated"], "overhead"),
        "TZ-Linux/secure": (PALETTE[1], rows["simulated"], "secure/overhead"),
        "paper's TZ-Linux": (PUBLISHED, rows["published"], "overhead"),
        "paper's L4Linux": ("black", _L4LINUX, "overhead"),
    }
    for n, (label, (colour, values, row)) in enumerate(series.items()):
        heights = values.reindex([f"{name}/{row}" for name in names])
        bars = axes.bar(x + 0.2 * n, heights, 0.19, color=colour, label=label)
        axes.bar_label(bars, fmt="{:.1f}", fontsize=7)
    axes.set_xticks(x + 0.3, names)
    axes.set(title="Workloads (Fig. 10)", ylabel=_SLOWER)
    axes.margins(y=0.1)
    axes.legend(fontsize=8, loc="upper left")


def _speeds(axes: Axes, rows: pd.DataFrame) -> None:
    speeds = rows["simulated"][[f"download/{access}speed" for access in ("native/", "", "secure/")]]
    bars = axes.bar(["native", "TZ-Linux", "TZ-Linux/secure"], speeds, 0.5)
    axes.bar_label(bars, fmt="{:.0f}", fontsize=7)
    axes.set(title="The download's speed", ylabel="Mbit/s")
    axes.margins(y=0.2)


def _rates(axes: Axes, rows: pd.DataFrame, names: list[str], labels: dict[str, str]) -> None:
    cases = [f"{name}{access}" for name in names for access in ("", "/secure")]
    x = np.arange(len(cases))
    for n, (count, label) in enumerate(labels.items()):
        heights = rows["simulated"][[f"{case}/{count}" for case in cases]]
        axes.bar_label(axes.bar(x + 0.4 * n, heights, 0.38, label=label), fmt="{:.0f}", fontsize=7)
    axes.set_xticks(x + 0.2, [case.replace("/", "\n") for case in cases])
    axes.set(ylabel="a second", yscale="log", ylim=(10, 2e5))
    axes.legend(fontsize=8, loc="upper left")


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, each = panels(1 if samples.empty else 4, 2, width=12, height=2.9)
    draw_lines(each[-2:], rows)
    if samples.empty:
        return figure
    arithmetic, calls, workloads, speeds, exits, injected = each[:-2]
    names = list(samples.loc[samples["group"] == "workload", "name"].unique())
    _operations(arithmetic, samples, "arithmetic", "Arithmetic (Fig. 8)")
    title = "System calls (Fig. 9). The paper: 2 %, and 200 to 1,750 % for L4Linux"
    _operations(calls, samples, "syscall", title)
    _workloads(workloads, rows, names)
    _speeds(speeds, rows)
    _rates(exits, rows, names, {"call_exits": "monitor calls", "interrupt_exits": "interrupts"})
    exits.set_title("Exits (Fig. 11)")
    _rates(injected, rows, names, {"injected": "all", "injected_timer": "the timer's"})
    injected.set_title("Injected interrupts (Fig. 12)")
    return figure
