"""Throughput against each of its three prices."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter

from twoworlds._explore.trial import BUDGETS
from twoworlds._plots import PALETTE, PUBLISHED, panels, style

_PRICES = (  # the column, its label, its factor, and where a logarithmic axis starts
    ("loss_worst", "Slowdown beside the worst neighbour (%)", 1, 0.1),
    ("jitter", "Interrupt jitter (µs)", 1e6, 0.1),
    ("fast_memory", "Fast memory used (KiB)", 1 / 1024, None),
)


def pareto_plot(layouts: pd.DataFrame, unit: str) -> Figure:
    prices = [price for price in _PRICES if layouts[price[0]].notna().any()]
    blown = layouts["budgets"] == BUDGETS[-1]
    groups = (
        (~layouts["pareto"] & ~blown, "dominated", "o", 18, PUBLISHED),
        (layouts["pareto"] & ~blown, "on the Pareto front", "o", 26, PALETTE[0]),
        (blown, "over budget", "x", 20, PALETTE[5]),
        (layouts["as_in_file"], "as in the file", "+", 130, "black"),
        (layouts["rank"] == 1, "ranked first", "*", 150, PALETTE[1]),
    )
    with style():
        figure, row = panels(1, len(prices), height=3.8)
        for axes, (column, label, factor, linear) in zip(row, prices, strict=True):
            x = layouts[column] * factor
            for chosen, name, marker, size, colour in groups:
                if chosen.any():
                    y = layouts.loc[chosen, "throughput_worst"]
                    axes.scatter(x[chosen], y, size, colour, marker=marker, label=name)
            if linear and x.min() < x.max() / 30 and x.max() > 10 * linear:
                axes.set_xscale("symlog", linthresh=linear, linscale=0.5)
                axes.set_xlim(min(x.min(), 0) - linear / 3, 1.5 * x.max())
                axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axes.yaxis.set_major_formatter(EngFormatter())
            axes.set_xlabel(label)
            axes.grid(alpha=0.2)
        row[0].set_ylabel(f"Throughput beside the worst neighbour\n({unit})")
        figure.legend(*row[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure
