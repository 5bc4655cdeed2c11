"""The set-ups that the experiments of Martins et al. share."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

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


def periods_of(samples: pd.DataFrame) -> list[str]:
    periods = samples.loc[samples["policy"] != "native", "period"].unique()
    return sorted(periods, key=milliseconds, reverse=True)


def draw_mean_losses(axes: Axes, rows: pd.DataFrame, periods: Sequence[str]) -> None:
    losses = rows.loc[[f"mean/{period}/loss" for period in periods]]
    title = "Mean loss with a full flush"
    beside_published(axes, losses, periods, title=title, unit="%", number="{:.2f}")
    axes.legend(ncols=2, loc="upper left", fontsize=8)


def draw_policies(axes: Axes, rows: pd.DataFrame, program: str, periods: Sequence[str]) -> None:
    """One program's loss at each period: the paper's, and ours with each policy."""
    lengths = [float(milliseconds(period)) for period in periods]
    for prefix, column, label, colour, line in (
        ("", "published", "paper", PUBLISHED, "s-"),
        (POLICIES["full"], "simulated", "full flush", PALETTE[0], "o-"),
        (POLICIES["confined"], "simulated", "confined", PALETTE[1], "o-"),
    ):
        percent = rows.loc[[f"{prefix}{program}/{period}" for period in periods], column]
        axes.semilogx(lengths, 100 - percent, line, color=colour, label=label, markersize=4)
    axes.set_xticks(lengths, periods)
    axes.minorticks_off()
    axes.invert_xaxis()
    axes.set(title=program.replace("_", " "), ylabel="% lost")
