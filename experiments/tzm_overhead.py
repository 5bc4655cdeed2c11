"""Each Thread-Metric test runs natively, and in each VM of both configurations while the other VM
idles with a 1 ms tick. All is built with -Os, in the common layout, with both caches on. The
native scores mostly measure the kernel: ours is FreeRTOS 11.2 with its assertions on, and the
paper's was 9.0. Our memory test uses heap_4, which takes about 300 instructions to allocate and
free.

The paper gives the NS-VM's loss at this tick twice: 0.61 % here and in its text, and 0.95 % in
Fig. 6. It does the same for the AMP S-VM: 0.19 % and 0.03 %. We take this figure as the right
reading, since the text agrees with it, and fitted to neither. One set-up is scored against
both. On a board the cycle counter would decide: seen from the NS-VM, one tick of the S-VM takes
305 cycles by this figure and 475 by the other.

The NS-VM's kernel has no idle hook, and GCC compiles it slightly differently from the native one.
That moves single tests by up to 1.2 points either way, so trust the mean, and tzm-systick's slope.

Our AMP S-VM loses only in the tests that live in handlers, where its fetches meet those of
CPU1's tick. The paper's loses alike in all seven, which our model does not explain.
"""

import pandas as pd
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab
from twoworlds._plots import beside_published, panels
from twoworlds.experiments._tzm import LABELS, TESTS, mean_percent, relative_scores, thread_metric

VMS = ("s_vm", "ns_vm", "amp_s_vm", "amp_ns_vm")
# It suggested that CPU1 ran with its cache on.
INFORMED = ("mean/amp_s_vm_loss",)


def run(lab: Lab) -> Outcome:
    samples = relative_scores(
        lab, {(vm, test): thread_metric(lab, vm, test) for vm in VMS for test in TESTS}
    )
    values: dict[str, float] = {}
    for series, test, score, percent in samples.to_numpy():
        values |= (
            {f"{test}/native_score": score} if series == "native" else {f"{test}/{series}": percent}
        )
    values |= {f"mean/{vm}_loss": 100 - mean_percent(samples, vm) for vm in VMS[:3]}
    return Outcome(values, samples)


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, (native, losses, *each) = panels(3, 2, width=11, height=2.7)
    labels = list(TESTS.values())
    millions = rows.loc[[f"{test}/native_score" for test in TESTS]]
    millions[["simulated", "published"]] /= 1e6
    beside_published(native, millions, labels, title="Native score", unit="millions in 30 s")
    beside_published(
        losses,
        rows.loc[[f"mean/{vm}_loss" for vm in VMS[:3]]],
        [LABELS[vm] for vm in VMS[:3]],
        title="Mean loss",
        unit="%",
        number="{:.2f}",
    )
    for axes, vm in zip(each, VMS, strict=True):
        beside_published(
            axes,
            rows.loc[[f"{test}/{vm}" for test in TESTS]],
            labels,
            title=LABELS[vm],
            unit="% of native",
            number="{:.3g}",
        )
    return figure


EXPERIMENT = Experiment(
    "tzm-overhead",
    "Thread-Metric under the hypervisor (Pinto et al., Fig. 5)",
    __doc__,
    run,
    draw,
    INFORMED,
)
