import pandas as pd
from matplotlib.figure import Figure

from twoworlds._errors import InputError
from twoworlds._observe import Profile
from twoworlds._owners import short_name
from twoworlds._plots import Picture
from twoworlds.pictures._style import clipped, colours_of, drawing, keys, main_causes, world_colour

_KEYS = ["core", "world", "image", "function"]
_WORKING = "#C8C8C8"


def profile(profile: Profile, top: int = 15) -> Figure:
    """The `top` dearest functions of `machine.profile()`, each split by cause of stall."""
    if top < 1:
        raise InputError(f"top: {top} is not at least 1")
    cycles = profile.functions.groupby(_KEYS)["cycles"].sum().sort_values(ascending=False)
    total = cycles.sum()
    if not total:
        raise InputError("the profile is empty; run the machine after start_profile()")
    cycles = cycles.head(top)
    stalls = profile.stalls.merge(cycles.index.to_frame(index=False))
    causes = main_causes(stalls["cause"], stalls["cycles"].astype(float))
    parts = pd.DataFrame(index=cycles.index)
    for cause, some in stalls.groupby(causes, observed=True):
        parts[str(cause)] = some.groupby(_KEYS)["cycles"].sum().reindex(cycles.index, fill_value=0)
    colours = {"not stalled": _WORKING} | colours_of(parts.columns)
    parts.insert(0, "not stalled", (cycles - parts.sum(axis="columns")).clip(lower=0))

    with drawing():
        figure = Picture(figsize=(10, 1.3 + 0.24 * len(cycles)), layout="constrained")
        axes, rows = figure.subplots(), range(len(cycles))
        left = cycles * 0.0
        for cause, colour in colours.items():
            shares = 100 * parts[cause] / total
            bars = axes.barh(rows, shares, 0.72, left, color=colour)
            left += shares
        axes.bar_label(bars, [f"{n:,}" for n in cycles], padding=3, fontsize=7)
        labels = []
        for row, (core, world, image, function) in enumerate(cycles.index):
            place = f"{clipped(short_name(image))}, " * bool(image) + f"CPU{core}"
            labels.append(f"{clipped(function)}  ({place})")
            colour, beside = world_colour(world == "secure"), axes.get_yaxis_transform()
            axes.plot(-0.012, row, "s", color=colour, transform=beside, clip_on=False)
        axes.set_yticks(rows, labels)
        axes.tick_params(axis="y", length=0, pad=15)
        axes.set(xlim=(0, 1.12 * left.max()), ylim=(len(cycles) - 0.4, -0.6))
        axes.set_xlabel(f"% of {total:,} cycles")
        worlds = {"Secure": world_colour(True), "Non-secure": world_colour(False)}
        figure.legend(*keys(worlds | colours), loc="outside lower center", ncols=5)
    return figure
