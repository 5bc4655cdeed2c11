"""The seven tests run on CPU1, at the same 50 MHz as CPU0: natively in each world, and as the AMP
NS-VM. For the Non-secure native case the hypervisor only hands over the core, and CPU0 sleeps.

The paper gives no cause for CPU1's slowness. We chose a clock bridge that every transfer of
CPU1's crosses, except to iSRAM3, with its cache on the far side, so that hits pay too. The
alternative is that its cache was simply off. But then its idle loop would crowd the code port,
and in our model the AMP S-VM would lose a third or more in the tests that switch tasks, where
Fig. 5 shows 0.2 %.

To tell on a board, time a small loop in eSRAM on CPU1, with its cache on and off. By our model
the cache changes nothing; by the alternative it closes the gap. By both, code in iSRAM3 runs at
about CPU0's speed.
"""

import pandas as pd
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab
from twoworlds._plots import beside_published, panels
from twoworlds.experiments._tzm import TESTS, relative_scores, thread_metric

SERIES: dict[str, tuple[str, str, dict[str, object]]] = {
    "cpu1": (
        "Native, Secure",
        "native",
        {"partitions.s_vm.core": 1, "partitions.s_vm.data.memory": "isram3"},
    ),
    "cpu1_non_secure": ("Native, Non-secure", "amp_ns_vm", {"partitions.s_vm.start": False}),
    "cpu1_amp": ("AMP NS-VM", "amp_ns_vm", {}),
}
# Its smaller gap, with most of its time in handlers, suggested that hits are what is slow.
INFORMED = ("cooperative/cpu1",)


def run(lab: Lab) -> Outcome:
    points = {
        (series, test): thread_metric(lab, configuration, test, settings)
        for series, (_, configuration, settings) in SERIES.items()
        for test in TESTS
        if lab.wants(f"tzm-asymmetry/{test}/{series}")
    }
    samples = relative_scores(lab, points)
    values = {
        f"{test}/{series}": percent
        for series, test, _, percent in samples.to_numpy()
        if series != "native"
    }
    return Outcome(values, samples, dict.fromkeys(values, "% of CPU0"))


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(1, 1)
    beside_published(
        axes,
        rows.loc[[f"{test}/cpu1" for test in TESTS]],
        list(TESTS.values()),
        title="Bars: native, Secure",
        unit="% of CPU0",
    )
    for series, shift, marker in (("cpu1_non_secure", 0.06, "o"), ("cpu1_amp", 0.36, "s")):
        simulated = rows.loc[[f"{test}/{series}" for test in TESTS], "simulated"]
        axes.plot(
            [n + shift for n in range(len(TESTS))],
            simulated,
            marker,
            markersize=4,
            color="black",
            markerfacecolor="white",
            label=SERIES[series][0],
        )
    axes.legend(ncols=4, loc="upper right", fontsize=8)
    return figure


EXPERIMENT = Experiment(
    "tzm-asymmetry", "CPU1 against CPU0 (Pinto et al., Fig. 11)", __doc__, run, draw, INFORMED
)
