"""Idle partitions take turns in time domains of 10 ms, and the kernel times each step of each
switch with the cycle counter. Two guests and then two tasks give four kinds of switch, and one
guest with three tasks the fifth. As in section 3.2, the switch is what follows the scheduler's
decision: the trap and the scheduling are drawn, but not counted. `maintenance` is what a change of
guest adds to the way from a task to a guest.

Task to task is missed. It touches no device, so it is all software: we rewrite one entry for each
device, slice and page of the task, and the paper names no further step. What a guest adds to that
is mostly device registers, and comes close: 10 to 12 µs each way, against the paper's 9.

The kernel maps devices strongly ordered. We chose that with Table 2 in view, and it adds 8 µs
between guests, so the two switches that flush count as informed.

The switch between guests is also timed under each cache policy. `confined` leaves the guests one
way of the L2, and `confined_no_l2` none. The policy `none` does not isolate them.
"""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from twoworlds._document import Settings
from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab, Point
from twoworlds._plots import PALETTE, beside_published, panels
from twoworlds._urtz.readings import switch_samples
from twoworlds.experiments._urtz import microseconds_per_cycle, scenario

BUDGET_MS = 10
SAMPLES = 64  # of each kind of switch in each run
KINDS = {
    "guest_guest": "Guest to guest",
    "task_other_guest": "Task to other guest",
    "task_task": "Task to task",
    "guest_task": "Guest to task",
    "task_guest": "Task to guest",
}
POLICIES: dict[str, Settings] = {
    "full": {},
    "confined": {"cache_policy": "confined"},
    "confined_no_l2": {"cache_policy": "confined", "confined_ways": 0},
    "none": {"cache_policy": "none"},
}
BEFORE = ["trap", "schedule"]
# The kernel's steps, as the figure groups them.
STEPS = {
    "CPU and VFP": ["save_cpu", "restore_cpu", "vfp"],
    "Virtual timer": ["save_timer", "restore_timer"],
    "Virtual GIC": ["save_gic", "restore_gic"],
    "Address space": ["memory"],
    "Devices": ["devices"],
    "L1, TLB, predictor": ["flush_l1", "invalidate"],
    "L2": ["flush_l2"],
}


def point(lab: Lab, policy: str, guests: int, rounds: int) -> Point:
    kinds = ["guest"] * guests + ["task"] * (4 - guests)
    partitions = {
        f"{kind}{n}": {"kind": kind, "program": "idle", "budget": f"{BUDGET_MS}ms"}
        for n, kind in enumerate(kinds)
    }
    system = scenario(lab, partitions, measure=True, **POLICIES[policy])
    return Point(system, limit=f"{(rounds + 1) * len(kinds) * BUDGET_MS}ms", read=switch_samples)


def run(lab: Lab, rounds: int = SAMPLES) -> Outcome:
    others = [name for name in POLICIES if name != "full" and lab.wants(f"urtz-switch/{name}/")]
    runs = [("full", 1), ("full", 2), *((policy, 2) for policy in others)]
    points = {key: point(lab, *key, rounds // 8 if lab.quick else rounds) for key in runs}
    tables = []
    for (policy, _), measurement in lab.measure(points).items():
        switches = measurement.reading.drop(columns="total")
        warm = switches.groupby("kind").cumcount() > 0
        tables.append(switches[warm].assign(policy=policy))
    samples = pd.concat(tables).set_index(["policy", "kind"]) * microseconds_per_cycle(lab)
    means = samples.drop(columns=BEFORE).sum(axis=1).groupby(["policy", "kind"]).mean()

    values = {kind: means["full", kind] for kind in KINDS}
    values["maintenance"] = values["task_other_guest"] - values["task_guest"]
    values |= {f"{policy}/guest_guest": means[policy, "guest_guest"] for policy in others}
    return Outcome(values, samples.reset_index(), dict.fromkeys(values, "us"))


def draw_steps(axes: Axes, means: pd.DataFrame, title: str) -> None:
    left = pd.Series(0.0, means.index)
    for (label, steps), colour in zip(STEPS.items(), PALETTE, strict=False):
        width = means[steps].sum(axis=1)
        bars = axes.barh(means.index, width, left=left, color=colour, label=label)
        left += width
    axes.bar_label(bars, [f"{total:.1f}" for total in left], fontsize=7, padding=2)
    label = "Trap and scheduling, before it"
    axes.barh(means.index, -means[BEFORE].sum(axis=1), color="#DDDDDD", label=label)
    axes.set(title=title, xlabel="µs", xlim=(None, 1.12 * left.max()))
    axes.invert_yaxis()


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, (table, short, long, policies) = panels(2, 2, width=12)
    labels = [label.replace(" to ", " to\n") for label in KINDS.values()] + ["Maintenance"]
    beside_published(table, rows.loc[[*KINDS, "maintenance"]], labels, title="Table 2", unit="µs")
    full = samples.query("policy == 'full'").groupby("kind").mean(numeric_only=True)
    full = full.loc[list(KINDS)].rename(index=KINDS)
    draw_steps(long, full[:2], "With a change of guest")
    draw_steps(short, full[2:], "With no change of guest")
    between_guests = samples.query("kind == 'guest_guest'").groupby("policy", sort=False)
    draw_steps(policies, between_guests.mean(numeric_only=True), "Guest to guest, by cache policy")
    figure.legend(*long.get_legend_handles_labels(), loc="outside lower center", ncols=8)
    return figure


EXPERIMENT = Experiment(
    "urtz-switch",
    "Context switches (Martins et al., Table 2)",
    __doc__,
    run,
    draw,
    informed=("guest_guest", "task_other_guest"),
    board="zynq7000",
)
