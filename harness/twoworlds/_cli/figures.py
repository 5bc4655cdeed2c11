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
    keys = ["core", "world", "image", "function"]
    waits = stalls.groupby([*keys, "cause"])["cycles"].sum().to_dict()
    causes = sorted(set(stalls["cause"]))
    for core, own in functions.groupby("core"):
        total = own["cycles"].sum()
        table = own.groupby(keys)[["calls", "cycles"]].sum().nlargest(_DEAREST, "cycles")
        rows = []
        for row in table.reset_index().to_dict("records"):
            waited = [waits.get((*(row[key] for key in keys), cause), 0) for cause in causes]
            counts = [f"{count:,}" for count in (row["calls"], row["cycles"], *waited)]
            share = f"{row['cycles'] / max(total, 1):.1%}"
            rows.append([row["function"], row["image"], row["world"], share, *counts])
        print(f"\nCPU{core}: {total:,} cycles in {len(own)} functions")
        headings = ["Function", "Image", "World", "Share", "Calls", "Cycles"]
        print_table([*headings, *(cause.capitalize() for cause in causes)], rows)
