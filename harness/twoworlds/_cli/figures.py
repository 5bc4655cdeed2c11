"""Metrics and profiles, for the terminal."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from twoworlds._cli.common import print_table
from twoworlds._marks import format_metric
from twoworlds._system import System

if TYPE_CHECKING:
    import pandas as pd

_DEAREST = 15  # functions of each core


def print_marks(system: System, metrics: Mapping[str, float]) -> None:
    figures = ("mean", "min", "max", "jitter", "rate")

    def cell(metric: str) -> str:
        return format_metric(metric, metrics[metric]) if metric in metrics else ""

    print()
    print_table(
        ["Mark", "Partition", *(figure.capitalize() for figure in figures)],
        [
            [name, owner, *(cell(f"{name}.{figure}") for figure in figures)]
            for name, (owner, _) in system._marks.items()
        ],
    )


def print_profile(functions: "pd.DataFrame", stalls: "pd.DataFrame") -> None:
    """A function's cycles are its own, without its callees', and include its stalls."""
    keys = ["world", "image", "function"]
    for core, own in functions.groupby("core"):
        total, waits = own["cycles"].sum(), stalls[stalls["core"] == core]
        dearest = own.groupby(keys)[["calls", "cycles"]].sum().nlargest(_DEAREST, "cycles")
        rows = []
        for row in dearest.reset_index().to_dict("records"):
            its = waits[(waits[keys] == [row[key] for key in keys]).all(axis=1)]
            counts = [f"{n:,}" for n in (row["calls"], row["cycles"], its["cycles"].sum())]
            share = f"{row['cycles'] / max(total, 1):.1%}"
            rows.append([row["function"], row["image"], share, *counts, _causes(its, 2)])
        print(f"\nCPU{core}: {total:,} cycles. Stalls: {_causes(waits, len(waits)) or 'none'}")
        print_table(["Function", "Image", "Share", "Calls", "Cycles", "Stalled", "Mostly"], rows)


def _causes(stalls: "pd.DataFrame", count: int) -> str:
    worst = stalls.groupby("cause")["cycles"].sum().sort_values(ascending=False).head(count)
    return ", ".join(f"{cause} {cycles:,}" for cause, cycles in worst.items())
