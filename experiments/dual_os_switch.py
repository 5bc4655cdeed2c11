"""Each round trip is timed 1,000 times. For the world switch, Linux's kernel reads the cycle
counter around an SMC, and FreeRTOS's idle task answers with its own SMC at once. The paper's module
makes one call as it is loaded, so each of our samples comes from a new process, which has pushed
the monitor out of the level-1 caches. `in_a_loop` is the same call repeated, `bare_metal` is that
without Linux, and `debug_build` adds Trusted Firmware-A's assertions. The row is informed, since we
began with the loop.

For a guest's exit, a bare-metal guest makes an SMC or an HVC in a loop, and KVM returns at once. A
guest's cycle counter stops in today's KVM, so it reads the system counter, whose step is 14 cycles.
We have Trusted Firmware-A 2.8 and Linux 6.1, where the paper had those of 2015.
"""

import pandas as pd
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab
from twoworlds._plots import beside_published, panels
from twoworlds.experiments._dual_os import NO_KVM, round_trips

PATHS = {
    "world_switch": "To the Secure world and back (Table I)",
    "guest_smc": "A guest's SMC (Table II)",
    "guest_hvc": "A guest's HVC (Table II)",
}
STATISTICS = ("min", "median", "mean", "max")


def run(lab: Lab) -> Outcome:
    samples = round_trips(lab).query("path != 'forwarded'")
    values = {
        f"{path}/{statistic}": float(cycles.agg(statistic))
        for path, cycles in samples.groupby("path", sort=False)["cycles"]
        for statistic in (STATISTICS if path in PATHS else ["mean"])
    }
    return Outcome(values, samples, dict.fromkeys(values, "cycles"), NO_KVM if lab.quick else "")


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    paths = [path for path in PATHS if f"{path}/mean" in rows.index]
    figure, all_axes = panels(1, len(paths), width=3 + 3 * len(paths))
    for axes, path in zip(all_axes, paths, strict=True):
        shown, labels = rows.loc[[f"{path}/min", f"{path}/mean"]], ["Least", "Mean"]
        beside_published(axes, shown, labels, title=PATHS[path], unit="cycles", number="{:,.0f}")
        ours, theirs = (rows[column][f"{path}/max"] for column in ("simulated", "published"))
        axes.set_xlabel(f"Greatest: {ours:,.0f}, and {theirs:,.0f} in the paper")
    return figure


EXPERIMENT = Experiment(
    "dual-os-switch",
    "Round trips (Spyridakis et al., Tables I and II)",
    __doc__,
    run,
    draw,
    informed=("world_switch/mean",),
    board="juno",
)
