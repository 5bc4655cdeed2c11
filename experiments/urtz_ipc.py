"""The programs time their own hypercalls with the cycle counter, which all partitions share. For
Table 3 a guest sends to a port where nobody waits, and receives from it. For Table 4 a client and
a server have time domains of 10 ms, and each message starts a turn of the client's, with the server
blocked. One way is from the client's `send_receive_donate` to the server's first instruction, and
two way until an answer of the same length is back.

Most rows are missed where no cache flush hides the kernel's own code. In Table 3 the cost of each
byte agrees with the paper's, but a call's fixed cost is about 1 µs against 3.5. In Table 4 each
switch adds the difference that urtz-switch shows, so that our two ways between tasks beat one way
from a guest, and the paper's do not. Our kernel has about half the authors' code (see urtz-size),
and we found no step in the paper that it leaves out.
"""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from twoworlds._document import Settings
from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab, Point
from twoworlds._plots import PALETTE, panels
from twoworlds.experiments._urtz import microseconds_per_cycle, read_arrays, scenario

SAMPLES = 16  # of each size
SIZES = (64, 128, 192, 256, 320)
CASES = {
    "async": "Asynchronous, from a guest",
    "guest_guest": "Guest to guest",
    "task_task": "Task to task",
    "guest_task": "Guest to task",
}


def operations(case: str) -> list[str]:
    return ["send", *(("receive", "send_receive") if case == "async" else ("one_way", "two_way"))]


def point(lab: Lab, case: str, rounds: int) -> Point:
    both: dict[str, object] = {"budget": "10ms", "defines": {"ROUNDS": rounds}}
    client = both | {"devices": ["uart1"], "ports": ["answers"]}
    if case == "async":
        partitions: dict[str, Settings] = {
            "client": client | {"program": "ipc/async", "ports": ["queue", "answers"]},
            "server": {"program": "idle", "kind": "task"},
        }
    else:
        first, second = case.split("_")
        rights = {"requests": ["send", "send_receive_donate"]}
        partitions = {
            "client": client | {"program": "ipc/client", "kind": first, "capabilities": rights},
            "server": both | {"program": "ipc/server", "kind": second, "ports": ["requests"]},
        }
    read = partial(read_arrays, "client", operations(case))
    return Point(scenario(lab, partitions), "rounds", "60s", read=read)


def run(lab: Lab, rounds: int = SAMPLES) -> Outcome:
    rounds = rounds // 8 if lab.quick else rounds
    measured = lab.measure({case: point(lab, case, rounds) for case in CASES})
    samples = pd.DataFrame(
        [
            (case, operation, SIZES[n // rounds], cycles)
            for case, measurement in measured.items()
            for operation in operations(case)
            for n, cycles in enumerate(measurement.reading[operation])
        ],
        columns=["case", "operation", "bytes", "us"],
    )
    samples["us"] *= microseconds_per_cycle(lab)
    ids = samples["case"] + "/" + samples["operation"] + "/" + samples["bytes"].astype(str)
    means = samples.groupby(ids, sort=False)["us"].mean()
    return Outcome({str(key): mean for key, mean in means.items()}, samples)


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, each = panels(2, 2, width=11)
    for axes, (case, title) in zip(each, CASES.items(), strict=True):
        for operation, colour in zip(operations(case), PALETTE, strict=False):
            series = rows.loc[[f"{case}/{operation}/{size}" for size in SIZES]]
            label = operation.replace("_", " ")
            axes.plot(SIZES, series["simulated"], "o-", color=colour, markersize=4, label=label)
            axes.plot(SIZES, series["published"], "s:", color=colour, markersize=4, mfc="white")
        axes.plot([], "s:", color="black", markersize=4, mfc="white", label="paper")
        axes.set(title=title, xlabel="bytes", ylabel="µs", xticks=SIZES)
        axes.margins(y=0.25)
        axes.set_ylim(bottom=0)
        axes.legend(ncols=4, loc="upper left", fontsize=8)
    return figure


EXPERIMENT = Experiment(
    "urtz-ipc", "IPC (Martins et al., Tables 3 and 4)", __doc__, run, draw, board="zynq7000"
)
