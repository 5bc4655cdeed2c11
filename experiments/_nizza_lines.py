"""The source lines of TZ-Linux's drivers and of the VMM's devices, as in Tables 1 and 2."""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes

from twoworlds._linux.zynq import TZ_LINUX
from twoworlds._plots import beside_published
from twoworlds.experiments.urtz_size import code_of

DEVICES = ("interrupts", "timer", "serial", "block", "network", "screen")
_TABLE_2 = {"driver": [67, 84, 180, 210, 320, None], "device": [103, 72, 130, 67, 210, None]}
_TITLES = {"driver": "Access drivers (Tables 1 and 2)", "device": "The VMM's devices (Table 2)"}
_PLATFORM = ("interrupts", "timer", "idle")  # what Table 1 counts


def _lines(file: Path) -> int:
    return sum(bool(line.strip()) for line in code_of(file).splitlines())


def count_lines() -> dict[str, float]:
    drivers = {file.stem: _lines(file) for file in TZ_LINUX.glob("drivers/*.[ch]")}
    devices = {file.stem: _lines(file) for file in TZ_LINUX.parent.glob("vmm/*.c")}
    devices["interrupts"] = devices["interrupt_controller"]
    patch = (TZ_LINUX / "build.patch").read_text().splitlines()
    return {
        **{f"lines/{name}/driver": drivers[name] for name in (*DEVICES, "idle")},
        **{f"lines/{name}/device": devices[name] for name in DEVICES},
        "lines/platform": sum(drivers[name] for name in _PLATFORM),
        "lines/added": sum(drivers.values()),
        "lines/changed": sum(
            line.startswith(("+", "-")) and not line.startswith(("+++", "---")) for line in patch
        ),
    }


def draw_lines(each: list[Axes], rows: pd.DataFrame) -> None:
    for axes, (part, title) in zip(each, _TITLES.items(), strict=True):
        shown = rows.loc[[f"lines/{name}/{part}" for name in DEVICES]]
        shown = shown.assign(published=pd.Series(_TABLE_2[part], shown.index, dtype=float))
        beside_published(axes, shown, DEVICES, title=title, unit="lines", number="{:.0f}")
