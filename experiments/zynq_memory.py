"""A program with no hypervisor times itself with the cycle counter, for working sets that
double from 4 KiB. Latency is a chase of pointers through all the 32-byte lines in a random order.
Bandwidth is VLDM, VSTM or both in address order, with no preloading; the L2's prefetcher is on.
Memory is mapped in 1 MiB sections, so the TLBs do not miss.

These show what the board file's parameters add up to. The only figures found from a real Zynq are
for memcpy under Linux on a ZedBoard (bmartini/zynq-xdma): about 256 MB/s, and 64 MB/s from an
uncached buffer to a cached one. Nothing was fitted to them.
"""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter

from twoworlds._board_zynq7000 import ZynqFile
from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab, Point
from twoworlds._plots import panels

KIB = 1024
CACHED, UNCACHED, ORDERED = range(3)
# The label, the memory's type, and the largest working set.
MEMORIES = {
    "ddr": ("DDR, cached", CACHED, 8192 * KIB),
    "ocm": ("OCM, cached", CACHED, 128 * KIB),
    "uncached": ("DDR, uncached", UNCACHED, 1024 * KIB),
    "ordered": ("DDR, strongly ordered", ORDERED, 256 * KIB),
}
UNITS = {"latency": "cycles", "read": "MB/s", "write": "MB/s", "copy": "MB/s"}
BYTES_MOVED = {"read": 32, "write": 32, "copy": 16}  # for each line of the working set


def point(lab: Lab, memory: str) -> Point:
    _, kind, largest = MEMORIES[memory]
    defines = {
        "MEMORY_TYPE": kind,
        "IN_OCM": int(memory == "ocm"),
        "LARGEST": largest,
        "VISITS": 4096 if lab.quick else 32768,
        "SEED": lab.seed,
    }
    settings = {"partitions.guest.program": "memory", "partitions.guest.defines": defines}
    return Point(lab.system("urtz-native", settings), until="done")


def run(lab: Lab) -> Outcome:
    hertz = lab.board._file_of(ZynqFile).clocks.hertz()["cpu"]
    measured = lab.measure({memory: point(lab, memory) for memory in MEMORIES})
    samples = pd.DataFrame(
        [
            (
                memory,
                test,
                size,
                cycles / lines
                if test == "latency"
                else lines * BYTES_MOVED[test] / cycles * hertz / 1e6,
            )
            for memory, measurement in measured.items()
            for test in UNITS
            for size, lines, cycles in measurement.lines(test)
        ],
        columns=["memory", "test", "bytes", "value"],
    )
    values = {
        f"{row['memory']}/{row['test']}/{row['bytes'] // KIB}KiB": row["value"]
        for row in samples.to_dict("records")
        if row["bytes"]
        in (MEMORIES[row["memory"]][2], *((16 * KIB, 256 * KIB) if row["memory"] == "ddr" else ()))
    }
    return Outcome(values, samples, {key: UNITS[key.split("/")[1]] for key in values})


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, each = panels(2, 2, width=9, height=2.9)
    for axes, (test, unit) in zip(each, UNITS.items(), strict=True):
        for memory, (label, *_) in MEMORIES.items():
            series = samples[(samples["memory"] == memory) & (samples["test"] == test)]
            axes.loglog(series["bytes"] / KIB, series["value"], "o-", markersize=3, label=label)
        axes.set_xscale("log", base=2)
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_minor_formatter(NullFormatter())
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(ScalarFormatter())
        axes.set(title=test.capitalize(), xlabel="working set, KiB", ylabel=unit)
    each[0].legend(loc="lower right", fontsize=8)
    return figure


EXPERIMENT = Experiment(
    "zynq-memory", "Memory latency and bandwidth on the Zynq", __doc__, run, draw, board="zynq7000"
)
