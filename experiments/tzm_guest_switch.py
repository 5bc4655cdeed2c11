"""Two Non-secure guests on one core do nothing but end their slices, and time a round with the
cycle counter. A switch is half of that: the gateway call, the way to the S-VM, exchanging the
guests' banked state, SAU regions and interrupt targets, and the S-VM's next yield. The paper
only proposes this, in section III-F.
"""

import pandas as pd
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab, Point
from twoworlds._plots import panels

MEMORIES = {"isram0": "iSRAM0", "esram": "eSRAM", "qspi": "QSPI"}


def run(lab: Lab) -> Outcome:
    guests = {
        f"partitions.{guest}.{key}": value
        for guest in ("first", "second")
        for key, value in (("program", "turns"), ("os", "bare-metal"))
    }
    points = {
        memory: Point(
            lab.system("tzm-multi", guests | {"hypervisor.code.memory": memory}), "switch"
        )
        for memory in MEMORIES
    }
    values = {memory: float(m.lines("switch")[0][0]) for memory, m in lab.measure(points).items()}
    return Outcome(
        values,
        pd.DataFrame(values.items(), columns=["hypervisor_code", "cycles"]),
        dict.fromkeys(values, "cycles"),
    )


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(1, 1, width=7, height=2.2)
    axes.bar_label(
        axes.barh(list(MEMORIES.values()), rows.loc[list(MEMORIES), "simulated"]),
        fmt="{:,.0f}",
        padding=2,
    )
    axes.set(xlabel="cycles for one switch", ylabel="hypervisor's code")
    axes.margins(x=0.1)
    return figure


EXPERIMENT = Experiment(
    "tzm-guest-switch", "From one Non-secure guest to the next", __doc__, run, draw
)
