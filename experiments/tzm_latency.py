"""Timer1 interrupts at seeded random times, and the handler reads how long ago that was. The
measured VM is busy, and no tick runs on its core: the authors' period of 10 ms was a multiple
of their tick, so the two never met. On one core we also let both VMs idle, with their ticks,
since an idle S-VM needs a world switch first. The last four distributions are the AMP S-VM's in
each layout of Table II, with CPU1's cache off.

An observed maximum is no bound, and on one core the NS-VM has none. The AMP S-VM's worst case
comes when CPU1's tick handler holds the code port: our handler then waits for it
before it can read the timer.
"""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter

from twoworlds._board_musca_a import MuscaFile
from twoworlds._document import Settings
from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab, Point
from twoworlds._plots import SIMULATED, beside_published, panels
from twoworlds.experiments._tzm import LABELS, LAYOUTS, configure

CASES: dict[str, tuple[str, Settings]] = {name: (name, {}) for name in LABELS} | {
    name: ("amp_s_vm", settings) for name, settings in LAYOUTS.items()
}
# These showed that the ticks of the measured VM's core must be kept out of the way.
INFORMED = ("ns_vm/best", "amp_s_vm/best", "amp_s_vm/worst", "amp_ns_vm/worst")


def point(lab: Lab, case: str, state: str) -> Point:
    configuration, settings = CASES[case]
    defines = {"SAMPLES": 200 if lab.quick else 4000, "SEED": lab.seed}
    if state == "busy":
        defines["BUSY"] = 1
        if case == "ns_vm":
            settings = {"partitions.s_vm.start": False}
    return Point(
        configure(lab, configuration, "latency", defines, settings, ("timer1",)), "samples"
    )


def run(lab: Lab) -> Outcome:
    runs = [(case, "busy") for case in CASES] + [("s_vm", "idle"), ("ns_vm", "idle")]
    points = {key: point(lab, *key) for key in runs if lab.wants(f"tzm-latency/{key[0]}/")}
    nanoseconds = 1e9 / lab.board._file_of(MuscaFile).hertz("system")
    samples = pd.DataFrame(
        [
            (case, state, cycles * nanoseconds, count)
            for (case, state), measurement in lab.measure(points).items()
            for cycles, count in sorted(measurement.lines("latency"))
        ],
        columns=["case", "state", "ns", "count"],
    )
    values = {}
    for case, seen in samples.groupby("case", sort=False):
        values[f"{case}/best"] = seen.loc[seen["state"] == "busy", "ns"].min()
        values[f"{case}/worst"] = seen["ns"].max()
    return Outcome(values, samples, dict.fromkeys(values, "ns"))


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, (best, worst, *spreads) = panels(2, 2, width=11)
    for axes, end in ((best, "best"), (worst, "worst")):
        beside_published(
            axes,
            rows.loc[[f"{case}/{end}" for case in LABELS]],
            list(LABELS.values()),
            title=f"{end.capitalize()} case",
            unit="ns",
            number="{:.0f}",
        )
    groups = (
        ("By configuration", LABELS),
        ("The AMP S-VM, by layout", {name: name for name in LAYOUTS}),
    )
    for axes, (title, cases) in zip(spreads, groups, strict=True):
        for line, case in enumerate(cases):
            counts = samples[samples["case"] == case].groupby("ns")["count"].sum()
            axes.vlines(
                counts.index,
                line,
                line - 0.8 * (counts / counts.max()) ** 0.25,
                SIMULATED,
                linewidth=1.5,
            )
            axes.axhline(line, color="#CCCCCC", linewidth=0.6)
        axes.set_yticks(range(len(cases)), cases.values())
        axes.invert_yaxis()
        axes.set(title=f"{title} (height: fourth root of the count)", xlabel="ns", xscale="log")
        axes.xaxis.set(
            major_locator=LogLocator(subs=(1, 2, 3, 5)),
            major_formatter=ScalarFormatter(),
            minor_formatter=NullFormatter(),
        )
    return figure


EXPERIMENT = Experiment(
    "tzm-latency", "Interrupt latency (Pinto et al., Fig. 7)", __doc__, run, draw, INFORMED
)
