"""Each thing that a core can be doing has a lane, so nothing is told by colour alone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from twoworlds._errors import InputError
from twoworlds._machine import picoseconds
from twoworlds._plots import PALETTE, Picture
from twoworlds._trace import Recording
from twoworlds._trace.sink import ASLEEP, BOARD, WORLDS
from twoworlds._units import PICOSECONDS, format_time
from twoworlds.pictures._style import (
    ALERT,
    FAINT,
    GREY,
    INK,
    NON_SECURE,
    SECURE,
    clipped,
    colours_of,
    drawing,
    keys,
    main_causes,
)

_COLOURS = {
    "level": GREY,
    "partition": PALETTE[0],
    "exception": PALETTE[3],
    "function": PALETTE[4],
    "raised": INK,
    "refused": ALERT,
}
_WORLD_COLOURS = {WORLDS[True]: SECURE, WORLDS[False]: NON_SECURE, ASLEEP: "#BBBBBB"}
_MOST_LANES = 8  # of one track
_PARKED = 1e-7  # seconds after power-on
_COLUMNS = 1000  # nothing is drawn narrower than one of these
_LANE, _STALLS = 0.19, 0.6  # inches


@dataclass(frozen=True)
class _Window:
    start: float
    end: float
    scale: float  # from seconds to the axis's unit

    def cut(self, table: pd.DataFrame) -> pd.DataFrame:
        inside = table[(table["end"] >= self.start) & (table["start"] < self.end)]
        return inside.assign(
            start=inside["start"].clip(lower=self.start), end=inside["end"].clip(upper=self.end)
        )

    def columns(self, times: "pd.Series[float]") -> NDArray[np.float64]:
        return (times.to_numpy(float) - self.start) / (self.end - self.start) * _COLUMNS

    def at(self, columns: NDArray[np.float64]) -> NDArray[np.float64]:
        return (self.start + columns / _COLUMNS * (self.end - self.start)) * self.scale


def timeline(recording: Recording, start: str | None = None, end: str | None = None) -> Figure:
    """What `machine.record()` heard, or the part between two times since power-on."""
    first = recording.start if start is None else picoseconds(start) / PICOSECONDS
    last = recording.end if end is None else picoseconds(end) / PICOSECONDS
    first, last = max(first, recording.start), min(last, recording.end)
    if last <= first:
        reach = f"from {format_time(recording.start)} to {format_time(recording.end)}"
        raise InputError(f"there is nothing to draw; the recording is {reach}")
    unit, scale = ("ms", 1e3) if last >= 1e-3 else ("µs", 1e6)
    window = _Window(first, last, scale)
    instants = recording.instants
    instants = instants.assign(start=instants["time"], end=instants["time"])
    rows = pd.concat([window.cut(recording.spans), window.cut(instants)])
    stalls = window.cut(recording.stalls)
    lost = stalls["share"] * (stalls["end"] - stalls["start"])
    stalls = stalls.assign(cause=main_causes(stalls["cause"], lost))
    causes = colours_of(stalls["cause"].cat.categories)

    lanes = {name: _lanes(rows[rows["unit"] == name]) for name in (*_working(rows), BOARD)}
    panels: list[tuple[str, bool, float]] = []
    for name, some in lanes.items():
        panels += [(name, False, _LANE * len(some))] if some else []
        panels += [(name, True, _STALLS)] if (stalls["unit"] == name).any() else []
    heights = [height for _, _, height in panels]
    with drawing():
        figure = Picture(
            figsize=(10, sum(heights) + 0.25 * len(panels) + 0.8), layout="constrained"
        )
        grid = figure.subplots(len(panels), squeeze=False, sharex=True, height_ratios=heights)
        for axes, (name, of_stalls, _) in zip(grid.flat, panels, strict=True):
            if of_stalls:
                _draw_stalls(axes, stalls[stalls["unit"] == name], causes, window)
            else:
                _draw_lanes(axes, lanes[name], window)
                axes.set_title(
                    "Board" if name == BOARD else name.upper(), loc="left", weight="bold"
                )
        full = " (the recording is full)" if recording.full else ""
        axes.set(xlim=(first * scale, last * scale), xlabel=f"{unit} since power-on{full}")
        axes.ticklabel_format(axis="x", useOffset=False)
        if causes:
            figure.legend(*keys(causes), loc="outside lower center", ncols=6)
    return figure


def _working(rows: pd.DataFrame) -> list[str]:
    """CPU0, and the other cores unless they sleep or only park themselves."""
    awake = rows[(rows["track"] == "world") & (rows["name"] != ASLEEP) & (rows["end"] >= _PARKED)]
    return sorted({"cpu0", *awake["unit"]})


def _lanes(rows: pd.DataFrame) -> list[tuple[str, str, pd.DataFrame]]:
    """A track, a name and its rows. A crowded track keeps its busiest names."""
    lanes = []
    for track in ("world", *_COLOURS):
        some = rows[rows["track"] == track]
        weights = (some["end"] - some["start"] + 1e-12).groupby(some["name"]).sum()
        if len(weights) > _MOST_LANES:
            kept = some["name"].isin(weights.nlargest(_MOST_LANES - 1).index)
            some = pd.concat([some[kept], some[~kept].assign(name="(others)")])
        names = list(some["name"].unique())
        if track == "world":
            names = [name for name in _WORLD_COLOURS if name in names]
        elif track == "level":
            names.sort()
        lanes += [(track, name, some[some["name"] == name]) for name in names]
    return lanes


def _draw_lanes(axes: Axes, lanes: list[tuple[str, str, pd.DataFrame]], window: _Window) -> None:
    for y, (track, name, rows) in enumerate(lanes):
        colour = _WORLD_COLOURS[name] if track == "world" else _COLOURS[track]
        if track in ("raised", "refused"):
            times = window.at(np.unique(window.columns(rows["start"]).round()))
            marker = "^" if track == "raised" else "X"
            axes.plot(times, [y] * len(times), marker, color=colour, markersize=5, clip_on=False)
        else:
            axes.broken_barh(_bars(rows, window), (y - 0.38, 0.76), color=colour, linewidth=0.6)
        if y == 0 or lanes[y - 1][0] != track:
            axes.axhline(y - 0.5, color=FAINT, linewidth=0.8)
            beside = axes.get_yaxis_transform()
            axes.text(1.01, y, track, color=GREY, size=8, va="center", transform=beside)
    axes.set_yticks(range(len(lanes)), [clipped(name) for _, name, _ in lanes], size=8)
    axes.set_ylim(len(lanes) - 0.5, -0.55)
    axes.tick_params(axis="y", length=0)


def _bars(rows: pd.DataFrame, window: _Window) -> list[tuple[float, float]]:
    """However many spans there are, those that touch become one bar."""
    starts = window.columns(rows["start"]).astype(int).clip(0, _COLUMNS - 1)
    ends = np.maximum(np.ceil(window.columns(rows["end"])).astype(int), starts + 1)
    steps = np.zeros(_COLUMNS + 2)
    np.add.at(steps, starts, 1)
    np.add.at(steps, ends, -1)
    edges = window.at(np.flatnonzero(np.diff(steps.cumsum() > 0, prepend=False)).astype(float))
    return list(zip(edges[::2], edges[1::2] - edges[::2], strict=True))


def _draw_stalls(axes: Axes, stalls: pd.DataFrame, causes: dict[str, str], window: _Window) -> None:
    edges = np.unique(stalls[["start", "end"]].to_numpy(float))
    if len(edges) > _COLUMNS:
        edges = np.linspace(window.start, window.end, _COLUMNS)
    below = np.zeros(len(edges) - 1)
    for cause, some in stalls.groupby("cause", observed=True):
        rows = some.groupby(["start", "end"], as_index=False)[["share"]].sum()
        # The time lost until each edge, whose slope is the share between two edges.
        lost = (rows["share"] * (rows["end"] - rows["start"])).to_numpy(float)
        times = rows[["start", "end"]].to_numpy(float).ravel()
        sums = np.column_stack([lost.cumsum() - lost, lost.cumsum()]).ravel()
        above = below + 100 * np.diff(np.interp(edges, times, sums)) / np.diff(edges)
        if len(above):
            colour = causes[str(cause)]
            axes.stairs(above, edges * window.scale, baseline=below, fill=True, color=colour)
        below = above
    axes.set_ylim(0, max(1, 1.05 * below.max(initial=0)))
    axes.set_ylabel("% stalled", rotation=0, ha="right", va="center", size=8)
    axes.tick_params(axis="y", labelsize=7)
