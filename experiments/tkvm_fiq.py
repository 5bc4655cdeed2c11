"""The Secure timer raises FreeRTOS's tick every millisecond, and each tick wakes a task. Another
task computes for 50 ms and rests for 50 ms, so ticks interrupt both worlds. The monitor and the
RTOS have their caches off. Each figure is the mean of 100 ticks, timed with the 50 MHz counter.

`trigger` ends at the second instruction of the first vector, and `monitor` at the RTOS's entry.
`rtos` ends when the next task has been chosen and any call to the monitor has returned.

The values of the paper's figures are lost, so nothing is scored. Each `ordering` is a statement of
its text, and is 1 if it holds here. Two times count as the same within 10 %.
"""

import pandas as pd
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab, MeasurementError, Point
from twoworlds._plots import PALETTE, panels
from twoworlds._tkvm.readings import FIQ_PARTS, fiq_samples
from twoworlds.experiments._dual_os import READY

DESIGNS = {"rtos": "RTOS only", "monitor-rtos": "Monitor/RTOS", "monitor": "Monitor only"}
WORLDS = {"normal": "From the Normal world (Fig. 8)", "secure": "From the Secure world (Fig. 9)"}
PARTS = dict(zip(FIQ_PARTS, ("trigger", "in the monitor", "in FreeRTOS"), strict=True))
REPEATS = 100
SAME = 1.1


def point(lab: Lab, design: str) -> Point:
    settings: dict[str, object] = {"hypervisor.fiq": design}
    if lab.quick:
        return Point(lab.system("dual-os-fiq", settings), limit="300ms", read=fiq_samples)
    settings["partitions.normal"] = {"size": "64MiB", "linux": {"script": f"sleep 1; echo {READY}"}}
    return Point(lab.system("dual-os-fiq", settings), READY, read=fiq_samples)


def orderings(means: pd.DataFrame) -> dict[str, bool]:
    def same(*times: float) -> bool:
        return max(times) <= SAME * min(times)

    normal, secure = (means.xs(world) for world in WORLDS)
    return {
        "all_triggers_are_the_same": same(*means["trigger"]),
        "normal/monitor_only_takes_the_same_total": same(*normal["total"][["rtos", "monitor"]]),
        "normal/monitor_only_is_longer_in_the_monitor": normal["monitor"].idxmax() == "monitor",
        "normal/monitor_rtos_is_the_same_in_the_monitor": same(
            *normal["monitor"][["rtos", "monitor-rtos"]]
        ),
        "normal/monitor_rtos_is_longer_in_the_rtos": (
            normal["rtos"]["monitor-rtos"] > SAME * normal["rtos"].drop("monitor-rtos").max()
        ),
        "secure/the_monitor_is_shorter": (secure["monitor"] < normal["monitor"]).all(),
        "secure/rtos_only_has_no_monitor": secure["monitor"]["rtos"] == 0,
        "secure/rtos_only_is_the_fastest": secure["total"].idxmin() == "rtos",
    }


def run(lab: Lab) -> Outcome:
    measured = lab.measure({design: point(lab, design) for design in DESIGNS})
    samples = pd.concat(m.reading.assign(design=design) for design, m in measured.items())
    samples["total"] = samples[list(PARTS)].sum(axis=1)
    samples = samples.groupby(["world", "design"]).tail(REPEATS)
    if len(samples) < REPEATS * len(WORLDS) * len(DESIGNS):
        raise MeasurementError(f"fewer than {REPEATS} ticks fell in one of the worlds")
    means = samples.groupby(["world", "design"]).mean()
    times = {
        f"{world}/{design}/{part}": float(means[part][world, design])
        for world in WORLDS
        for design in DESIGNS
        for part in means.columns
    }
    holds = {f"ordering/{name}": float(true) for name, true in orderings(means).items()}
    failed = ", ".join(name.removeprefix("ordering/") for name in holds if not holds[name])
    note = f"The Normal world is {'a bare-metal program' if lab.quick else 'Linux'}, and idle. "
    note += f"These orderings fail: {failed}." if failed else "All the orderings hold."
    units = dict.fromkeys(holds, "holds") | dict.fromkeys(times, "us")
    return Outcome(holds | times, samples, units, note)


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, all_axes = panels(1, 2, width=11)
    means = samples.groupby(["world", "design"]).mean()
    for axes, (world, title) in zip(all_axes, WORLDS.items(), strict=True):
        shown = means[list(PARTS)].loc[[(world, design) for design in DESIGNS]]
        starts = shown.cumsum(axis=1) - shown
        for (part, label), colour in zip(PARTS.items(), PALETTE, strict=False):
            names = list(DESIGNS.values())
            bars = axes.barh(names, shown[part], left=starts[part], color=colour, label=label)
            if part != "trigger":
                texts = [f"{time:.1f}" if time else "" for time in shown[part]]
                axes.bar_label(bars, texts, label_type="center", fontsize=8)
        axes.bar_label(bars, [f"{total:.1f}" for total in shown.sum(axis=1)], padding=3)
        axes.set(title=title, xlabel="µs", xlim=(0, 1.1 * means["total"].max()), ylim=(2.6, -1))
        axes.legend(ncols=3, fontsize=8, loc="upper left")
    return figure


EXPERIMENT = Experiment(
    "tkvm-fiq",
    "Three ways to take an FIQ (Paolino et al., Figs. 8 and 9)",
    __doc__,
    run,
    draw,
    board="juno",
)
