"""The paper adds a guest's exit, of about 1,400 cycles, to a world switch, of about 3,700. So does
`guest_to_secure`, with those of `dual-os-switch`, and it is informed as that world switch is.

`forwarded` is a request timed as a whole, which the paper did not do. A bare-metal guest makes an
SMC, KVM forwards it with the VM's number, and FreeRTOS's idle task gives the processor back at
once. It is less than the sum, because the guest's loop of 1,000 keeps the monitor in the caches.
"""

import pandas as pd
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab
from twoworlds._plots import beside_published, panels
from twoworlds.experiments._dual_os import NO_KVM, round_trips

LABELS = {
    "guest_smc/mean": "Guest to KVM",
    "world_switch/mean": "Normal world\nto Secure world",
    "guest_to_secure/mean": "Their sum",
    "forwarded/mean": "A request,\ntimed as a whole",
}
IN_THE_TEXT = pd.Series({"guest_smc/mean": 1400, "world_switch/mean": 3700})


def run(lab: Lab) -> Outcome:
    samples = round_trips(lab)
    samples = samples[(samples["path"] + "/mean").isin(LABELS)]
    means = samples.groupby("path")["cycles"].mean()
    values = {f"{path}/mean": float(mean) for path, mean in means.items()}
    if not lab.quick:
        values["guest_to_secure/mean"] = means["guest_smc"] + means["world_switch"]
    return Outcome(values, samples, dict.fromkeys(values, "cycles"), NO_KVM if lab.quick else "")


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    shown = rows.loc[[key for key in LABELS if key in rows.index]]
    shown = shown.assign(published=shown["published"].fillna(IN_THE_TEXT))
    figure, (axes,) = panels(1, 1, width=4 + len(shown))
    labels = [LABELS[key] for key in shown.index]
    beside_published(axes, shown, labels, title="Round trips", unit="cycles", number="{:,.0f}")
    return figure


EXPERIMENT = Experiment(
    "tkvm-request",
    "A guest's Secure request (Paolino et al., Fig. 7)",
    __doc__,
    run,
    draw,
    informed=("guest_to_secure/mean",),
    board="juno",
)
