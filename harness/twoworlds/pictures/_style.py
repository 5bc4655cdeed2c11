"""What the pictures share: a world has one colour in all of them, and names stay text."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import cycle

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.patches import Patch, Rectangle

from twoworlds._owners import NOBODY
from twoworlds._plots import PALETTE, Picture, style

INK, GREY, FAINT = "#222222", "#777777", "#E4E4E4"
SECURE, NON_SECURE, ALERT = PALETTE[2], PALETTE[1], PALETTE[5]
ROW = 0.22  # inches
_OTHERS = (PALETTE[0], PALETTE[3], PALETTE[4], PALETTE[5], PALETTE[6], "#444444")
_LONGEST_NAME = 36


@contextmanager
def drawing() -> Iterator[None]:
    with style(), mpl.rc_context({"text.parse_math": False, "legend.fontsize": 8}):
        yield


def world_colour(secure: bool) -> str:
    return SECURE if secure else NON_SECURE


def tint(colour: str, strength: float = 0.3) -> str:
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return to_hex((red, green, blue))


def colours_of(names: Iterable[str]) -> dict[str, str]:
    """None of them is a world's."""
    colours = cycle([*_OTHERS, *(tint(colour, 0.45) for colour in _OTHERS)])
    return {name: "#B0B0B0" if name == NOBODY else next(colours) for name in dict.fromkeys(names)}


def main_causes(
    causes: "pd.Series[str]", weights: "pd.Series[float]"
) -> "pd.Series[pd.CategoricalDtype[str]]":
    """As ordered categories: the heaviest first, and the slight ones together."""
    totals = weights.groupby(causes).sum().sort_values(ascending=False, kind="stable")
    kept = list(totals.index[: len(_OTHERS) - 1])
    order = kept + ["other causes"] * (len(totals) > len(kept))
    return causes.where(causes.isin(kept), "other causes").astype(pd.CategoricalDtype(order))


def ink_on(colour: str) -> str:
    red, green, blue = to_rgb(colour)
    return "white" if 0.3 * red + 0.59 * green + 0.11 * blue < 0.52 else INK


def clipped(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def keys(colours: Mapping[str, str]) -> tuple[list[Patch], list[str]]:
    """A legend's handles and labels."""
    return [Patch(color=colour) for colour in colours.values()], [*map(clipped, colours)]


class Sheet:
    """A figure of boxes and text. x is in inches, and y in rows from the top."""

    def __init__(self, width: float, rows: float, title: str, bits: int = 32) -> None:
        self._bits = bits
        self.figure = Picture(figsize=(width, ROW * (rows + 2)))
        self.axes: Axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, width))
        self.axes.set_ylim(rows + 0.4, -1.6)
        self.axes.set_axis_off()
        self.axes.text(0.1, -0.8, title, size=10, weight="bold", va="center", color=INK)

    def box(self, x: float, row: float, width: float, colour: str, rows: float = 1) -> None:
        self.axes.add_patch(Rectangle((x, row), width, rows, facecolor=colour, edgecolor="white"))

    def text(
        self, x: float, row: float, text: str, colour: str = INK, *, bold: bool = False
    ) -> None:
        weight = "bold" if bold else "normal"
        self.axes.text(x, row + 0.55, text, color=colour, weight=weight, size=8.5, va="center")

    def heading(self, x: float, row: float, width: float, text: str, colour: str) -> None:
        self.box(x, row, width, colour)
        self.text(x + 0.08, row, text, ink_on(colour), bold=True)

    def word(self, x: float, row: float, value: int | None, *, bold: bool = False) -> None:
        """It is 0.75 inches wide, or 1.4 with 64 bits. None could not be read."""
        text = "unreadable" if value is None else f"{value:#0{2 + self._bits // 4}x}"
        weight = "bold" if bold else "normal"
        self.axes.text(
            x, row + 0.55, text, color=INK, weight=weight, family="monospace", size=8.5, va="center"
        )
