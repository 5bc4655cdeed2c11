"""One look for every figure, in Okabe and Ito's colour-blind-safe palette."""

import io
from collections.abc import Sequence
from contextlib import AbstractContextManager

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000")
SIMULATED = PALETTE[0]
PUBLISHED = "#A0A0A0"


class Picture(Figure):
    """A figure that a notebook shows with no set-up."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()


def style() -> AbstractContextManager[None]:
    return mpl.rc_context(
        {
            "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": 10,
            "font.size": 9,
            "legend.frameon": False,
        }
    )


def panels(
    rows: int, columns: int, *, width: float = 10, height: float = 3.3
) -> tuple[Figure, list[Axes]]:
    figure = Picture(figsize=(width, height * rows), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def beside_published(
    axes: Axes,
    rows: pd.DataFrame,
    labels: Sequence[str],
    *,
    title: str,
    unit: str,
    number: str = "{:.1f}",
) -> None:
    """A pair of bars for each row. Whiskers show the tolerance, where there is one."""
    x = np.arange(len(rows))
    for offset, column, colour, label in (
        (-0.21, "published", PUBLISHED, "paper"),
        (0.21, "simulated", SIMULATED, "twoworlds"),
    ):
        values = rows[column].round(9) + 0.0  # a rounding error is not a negative bar
        whiskers = (
            rows["tolerance"].fillna(0)
            if column == "published" and rows["tolerance"].notna().any()
            else None
        )
        bars = axes.bar(
            x + offset,
            values,
            0.4,
            color=colour,
            label=label,
            yerr=whiskers,
            error_kw={"linewidth": 0.8},
        )
        texts = ["" if pd.isna(value) else number.format(value) for value in values]
        axes.bar_label(bars, texts, fontsize=7, padding=1)
    axes.set_xticks(x, labels)
    axes.set(title=title, ylabel=unit)
    axes.margins(y=0.25)
    axes.set_ylim(bottom=0)
    axes.legend(ncols=2, loc="upper right", fontsize=8)
