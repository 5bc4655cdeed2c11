"""A bare-metal guest makes an SMC, KVM forwards it with the VM's number, and FreeRTOS's idle task
gives the processor back at once. The guest times 1,000 of these with the system counter.

The paper did not time such a request. It added a guest's exit, of about 1,400 cycles, to a world
switch, of about 3,700. Ours are those of `dual-os-switch`, and `sum` adds them in the same way. It
is the greater, because its world switch finds the caches cold and the guest's loop keeps them warm.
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
    "sum/mean": "Their sum",
    "guest_to_secure/mean": "A request,\ntimed as a whole",
}
IN_THE_TEXT = pd.Series({"guest_smc/mean": 1400, "world_switch/mean": 3700, "sum/mean": 5200})


def run(lab: Lab) -> Outcome:
    samples = round_trips(lab)
    samples = samples[(samples["path"] + "/mean").isin(LABELS)]
    means = samples.groupby("path")["cycles"].mean()
    values = {f"{path}/mean": float(mean) for path, mean in means.items()}
    if not lab.quick:
        values["sum/mean"] = means["guest_smc"] + means["world_switch"]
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
    board="juno",
)
