"""The paper's figures are from an NVIDIA Tegra2, and ours from the Zynq with its cores at 1 GHz. A
guest uses its virtual devices as drivers do: it takes timer interrupts, prints, moves 4 KiB to or
from the disk, and sends frames of 1,514 bytes through the Secure Ethernet driver. The kernel and
the VMM read the cycle counter between the phases of each request, and keep the last 256 for each
device. A phase is the mean of all those. Handling is the mean for each of Table 2's five devices,
of which the least and the greatest are compared. It includes the time of a driver that the VMM
calls or wakes.

The monitor's own entry and return, which store and load 17 registers, are in no phase. They are in
`round_trip`: the bare-metal guest's own timing of the shortest request, with no other measuring.

The phases depend on the guest. The bare-metal one leaves the kernel and the VMM in the level-1
caches, and then all four are shorter than the paper's. Linux runs a shell script, whose processes
push them out between most requests, and instruction misses then take half of the kernel's time. The
paper does not say what its micro-benchmarks left in the caches.
"""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab, Point
from twoworlds._nizza.readings import PHASES, request_samples
from twoworlds._plots import PALETTE, PUBLISHED, beside_published, panels
from twoworlds.experiments._nizza import (
    ETHERNET,
    READY,
    guest,
    guest_name,
    microseconds_per_cycle,
    scenario,
)

DEVICES = ("interrupts", "timer", "serial", "block", "network")
VIRTUAL = {"disk": "1MiB", "network": "ethernet"}
LABELS = {
    "exit": "Exit",
    "to_vmm": "Message\nto the VMM",
    "handling_min": "Handling,\nleast",
    "handling_max": "Handling,\ngreatest",
    "from_vmm": "Message\nfrom it",
    "entry": "Entry",
}


def run(lab: Lab) -> Outcome:
    partitions = {"guest": guest(lab, "requests") | VIRTUAL, "ethernet": ETHERNET}
    system = scenario(lab, partitions, measure=True)
    alone = scenario(lab, {"guest": {"program": "requests", "defines": {"ROUNDS": 0}}})
    done = "round_trip" if lab.quick else READY
    measured = lab.measure(
        {
            "phases": Point(system, done, read=partial(request_samples, vm="guest")),
            "whole": Point(alone, "round_trip"),
        }
    )
    samples = measured["phases"].reading
    samples = samples[samples["device"].isin(DEVICES)].assign(guest=guest_name(lab))
    samples[list(PHASES)] *= microseconds_per_cycle(system)

    handling = samples.groupby("device")["handling"].mean()
    values = {phase: samples[phase].mean() for phase in PHASES if phase != "handling"}
    values |= {"handling_min": handling.min(), "handling_max": handling.max()}
    values |= {f"handling/{device}": handling[device] for device in DEVICES}
    [[cycles]] = measured["whole"].lines("round_trip")
    values["round_trip"] = cycles * microseconds_per_cycle(alone)
    note = f"The requests came from {guest_name(lab)}."
    note += "" if lab.quick else " Only round_trip is the bare-metal guest's."
    return Outcome(values, samples, dict.fromkeys(values, "us"), note)


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, (phases, devices) = panels(1, 2, width=12, height=3.8)
    title = f"Requests from {samples['guest'].iloc[0]}"
    shown = rows.loc[list(LABELS)]
    beside_published(phases, shown, [*LABELS.values()], title=title, unit="µs", number="{:.2f}")

    means = samples.groupby("device")[list(PHASES)].mean().loc[list(DEVICES)]
    starts = means.cumsum(axis=1) - means
    for phase, colour in zip(PHASES, PALETTE, strict=False):
        label = phase.replace("_vmm", " VMM")
        devices.barh(DEVICES, means[phase], left=starts[phase], color=colour, label=label)
    fixed = rows["published"][[phase for phase in PHASES if phase != "handling"]].sum()
    least, greatest = fixed + rows["published"][["handling_min", "handling_max"]]
    devices.axvspan(least, greatest, color=PUBLISHED, alpha=0.4, zorder=0, label="paper's totals")
    devices.set(title="A whole request, by device", xlabel="µs", ylim=(len(DEVICES) - 0.4, -1.5))
    devices.legend(ncols=6, fontsize=8, loc="upper left", columnspacing=1, handlelength=1)
    return figure


EXPERIMENT = Experiment(
    "nizza-request",
    "The phases of a request (Frenzel et al., Table 3)",
    __doc__,
    run,
    draw,
    board="zynq7000",
)
