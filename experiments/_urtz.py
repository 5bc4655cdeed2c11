"""The set-ups that the experiments of Martins et al. share."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from twoworlds._board_zynq7000 import ZynqFile
from twoworlds._document import Settings
from twoworlds._lab import Lab
from twoworlds._machine import Machine, picoseconds
from twoworlds._plots import PALETTE, PUBLISHED, beside_published
from twoworlds._system import System
from twoworlds._units import PICOSECONDS

PERIODS = ("20ms", "10ms", "5ms", "1ms")
# The cache policies that isolate, and what each puts before the ids of its rows.
POLICIES = {"full": "", "confined": "confined/"}

Switching = tuple[str, str]  # a cache policy and a period
NATIVE: Switching = ("native", "")


def milliseconds(period: str) -> Fraction:
    return Fraction(picoseconds(period) * 1000, PICOSECONDS)


def microseconds_per_cycle(lab: Lab) -> float:
    return 1e6 / lab.board._file_of(ZynqFile).clocks.hertz()["cpu"]


def scenario(lab: Lab, partitions: Mapping[str, Settings], **hypervisor: object) -> System:
    """These partitions, whose domains take turns in this order."""
    settings = {f"hypervisor.{key}": value for key, value in hypervisor.items()}
    return lab.system("urtz-two-guests", {"partitions": dict(partitions), **settings})


def read_arrays(partition: str, names: Iterable[str], machine: Machine) -> pd.DataFrame:
    """A partition's arrays of words, as columns."""
    return pd.DataFrame({n: np.frombuffer(machine.variable(n, partition), "<u4") for n in names})


def switchings(periods: Iterable[str]) -> list[Switching]:
    return [NATIVE, *((policy, period) for period in periods for policy in POLICIES)]


def on_freertos(lab: Lab, switching: Switching, program: str, defines: Settings) -> System:
    """Section 4.2: one guest with a timer of its own, switched out and in once in each period."""
    guest = {"os": "freertos", "program": program, "defines": dict(defines)}
    settings = {f"partitions.guest.{key}": value for key, value in guest.items()}
    if switching == NATIVE:
        return lab.system("urtz-native", settings)
    policy, period = switching
    return lab.system(
        "urtz-one-guest",
        settings | {"hypervisor.cache_policy": policy, "partitions.guest.budget": period},
    )


def against_native(speeds: dict[tuple[str, Switching], float], column: str) -> pd.DataFrame:
    return pd.DataFrame(
        [
            (program, *switching, speed, 100 * speed / speeds[program, NATIVE])
            for (program, switching), speed in speeds.items()
        ],
        columns=["program", "policy", "period", column, "percent"],
    )


def relative_rows(samples: pd.DataFrame) -> tuple[dict[str, float], dict[str, str]]:
    """The values and the units of each program's share of native, and of the mean losses."""
    values, units = {}, {}
    for policy, prefix in POLICIES.items():
        for period, group in samples[samples["policy"] == policy].groupby("period", sort=False):
            for program, percent in zip(group["program"], group["percent"], strict=True):
                key = f"{prefix}{program}/{period}"
                values[key], units[key] = percent, "% of native"
            key = f"{prefix}mean/{period}/loss"
            values[key], units[key] = 100 - group["percent"].mean(), "%"
    return values, units


def draw_overheads(rows: pd.DataFrame, samples: pd.DataFrame, columns: int) -> tuple[Figure, Axes]:
    """All but the native results, for which it returns an empty panel."""
    programs = list(samples["program"].unique())
    periods = sorted(set(samples["period"]) - {NATIVE[1]}, key=milliseconds, reverse=True)
    lines = len(programs) // columns
    figure = Figure(figsize=(14, 3.6 + 2.4 * lines), layout="constrained")
    above, below = figure.subfigures(2, squeeze=False, height_ratios=(3.6, 2.4 * lines)).flat
    native, losses, gains = above.subplots(1, 3, width_ratios=(2.2, 1.1, 0.9))

    means = rows.loc[[f"mean/{period}/loss" for period in periods]]
    title = "Mean loss with a full flush"
    beside_published(losses, means, periods, title=title, unit="%", number="{:.2f}")
    full, confined = (
        samples[samples["policy"] == policy].pivot_table("percent", "program", "period")
        for policy in POLICIES
    )
    _draw_gains(gains, 100 * (confined / full - 1).loc[programs, periods])
    each = below.subplots(lines, columns, sharey=True, squeeze=False)
    for axes, program in zip(each.flat, programs, strict=True):
        _draw_policies(axes, rows, program, periods)
    each[0, 0].legend(fontsize=8)
    for axes in each[:, 0]:
        axes.set_ylabel("% lost")
    return figure, native


def _draw_gains(axes: Axes, gains: pd.DataFrame) -> None:
    table = gains.to_numpy()
    axes.imshow(np.sign(table) * np.sqrt(abs(table)), "PuOr_r", vmin=-9, vmax=9, aspect="auto")
    for (row, column), gain in np.ndenumerate(table):
        axes.text(column, row, f"{gain:+.1f}", ha="center", va="center", fontsize=8)
    axes.set_xticks(range(gains.shape[1]), gains.columns)
    axes.set_yticks(range(gains.shape[0]), gains.index.str.replace("_", " "))
    axes.set_title("What confining gains, %")


def _draw_policies(axes: Axes, rows: pd.DataFrame, program: str, periods: Sequence[str]) -> None:
    for prefix, column, label, colour in (
        ("", "published", "paper", PUBLISHED),
        (POLICIES["full"], "simulated", "full flush", PALETTE[0]),
        (POLICIES["confined"], "simulated", "confined", PALETTE[1]),
    ):
        percent = rows.loc[[f"{prefix}{program}/{period}" for period in periods], column]
        axes.plot(periods, 100 - percent, "o-", color=colour, label=label, markersize=4)
    axes.set_title(program.replace("_", " "))
