from typing import Literal

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from twoworlds._errors import InputError, suggest
from twoworlds._machine import Machine
from twoworlds._plots import Picture
from twoworlds.pictures._style import NON_SECURE, SECURE, colours_of, drawing, keys

_EMPTY = "#F4F4F4"
_PARTS = 4  # of a cell's height, the last of which says whether the line is dirty
_FEW_SETS = 256  # which leave room for a rule between them
_WAY = 0.2  # inches


def caches(machine: Machine, *names: str, by: Literal["owner", "world"] = "owner") -> Figure:
    """Each line of the caches, such as "l2" or "cpu0.l1d", or of all that hold any.

    A line's owner is the partition whose memory it copies. Its world is that of its tag.
    """
    if by not in ("owner", "world"):
        raise InputError(f"by: {by!r} is neither 'owner' nor 'world'")
    shapes = {name: (ways, sets) for name, sets, ways, _, _ in machine._platform.list_caches()}
    for name in names:
        if name not in shapes:
            raise InputError(f"unknown cache {name!r}; {suggest(name, shapes)}")
    lines = machine.cache_lines()
    shown = list(names or dict.fromkeys(lines["cache"]) or shapes)
    lines = lines[lines["cache"].isin(shown)]
    colours = colours_of([*machine._owners.names, *lines["owner"]])
    if by == "world":
        colours = {"secure": SECURE, "non-secure": NON_SECURE}

    heights = [_WAY * shapes[name][0] for name in shown]
    with drawing():
        figure = Picture(figsize=(10, sum(heights) + 0.55 * len(shown) + 0.7), layout="constrained")
        grid = figure.subplots(len(shown), squeeze=False, height_ratios=heights)
        for axes, name in zip(grid.flat, shown, strict=True):
            (ways, sets), held = shapes[name], lines[lines["cache"] == name]
            cells = np.full((ways, _PARTS, sets, 3), to_rgb(_EMPTY))
            for key, some in held.groupby(by):
                cells[some["way"], :, some["set"]] = to_rgb(colours[str(key)])
            dirty = held[held["dirty"].astype(bool)]
            cells[dirty["way"].astype(int), -1, dirty["set"].astype(int)] = 0
            extent = (-0.5, sets - 0.5, ways - 0.5, -0.5)
            axes.imshow(cells.reshape(-1, sets, 3), aspect="auto", extent=extent)
            axes.hlines(np.arange(ways - 1) + 0.5, -0.5, sets - 0.5, color="white", linewidth=1.5)
            if sets <= _FEW_SETS:
                axes.vlines(np.arange(sets) + 0.5, -0.5, ways - 0.5, color="white", linewidth=0.5)
            axes.set(ylabel="way", yticks=range(ways))
            axes.tick_params(labelsize=7)
            summary = f"{len(held):,} of {ways * sets:,} lines, {len(dirty):,} dirty"
            axes.set_title(f"{name}: {summary}", loc="left")
        axes.set_xlabel("set")
        counts = lines[by].value_counts()
        legend = {
            f"{key.capitalize() if by == 'world' else key} ({counts[key]:,})": colour
            for key, colour in colours.items()
            if key in counts
        }
        legend |= {"dirty": "black"} if lines["dirty"].any() else {}
        figure.legend(*keys(legend | {"empty": _EMPTY}), loc="outside lower center", ncols=6)
    return figure
