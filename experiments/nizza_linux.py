"""One kernel image runs natively, as TZ-Linux with direct access to the Ethernet controller, and as
TZ-Linux behind the Secure driver. Each has one core at 1 GHz, 128 MiB and a tick of 10 ms. The
paper's figures are from a RealView board at 100 MHz, with Linux 2.6.31 where we have 6.1. There a
tick costs ten times the share of the core, and a request takes 38 µs or more, so our overheads are
smaller.

The programs are our own. After one run to warm the caches, each repeats until it has filled its
window by Linux's clock: 20 ms for an operation, and 100 ms for a workload. `audio` decodes and
filters sound, `download` fetches 4 MB with wget from the simulated peer, and `mixed` fetches a
small file and passes it through a pipeline of programs. The VMM counts the exits and the injected
interrupts, and the program reads those counts. The overheads of arithmetic and of system calls are
means over the operations.

L4Linux was not rebuilt: its figures are quoted from the paper's text. Source lines are without
blanks and comments. A device's leave out the code that several share.
"""

import pandas as pd

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab, Point, Prebuilt
from twoworlds._linux import native_linux
from twoworlds._linux.initramfs import program
from twoworlds._linux.tools import ARMHF
from twoworlds._linux.zynq import TZ_LINUX
from twoworlds.experiments._nizza import ETHERNET, NETWORK_UP, PEER, READY, linux_vm, scenario
from twoworlds.experiments._nizza_lines import count_lines
from twoworlds.experiments._nizza_linux_figure import draw

MEASURE = TZ_LINUX / "programs" / "measure.c"
OPERATIONS = {
    "arithmetic": (
        *("integer_add", "integer_multiply", "integer_divide"),
        *("float_add", "float_multiply", "double_divide"),
    ),
    "syscall": ("null", "read", "write", "stat", "open_close", "signal", "fork"),
}
DOWNLOAD_BYTES = 4_000_000
WORKLOADS = {
    "audio": "",  # a part of the measuring program
    "mixed": f"wget -qO /tmp/in http://{PEER}/8000 && od -An -tu2 /tmp/in | sort | gzip >/tmp/out",
    "download": f"wget -qO /dev/null http://{PEER}/{DOWNLOAD_BYTES}",
}
OPERATION_MS, WORKLOAD_MS = 20, 100
COUNTS = ("call_exits", "interrupt_exits", "injected", "injected_timer")
ACCESSES = {"native": "native/", "direct": "", "secure": "secure/"}  # and what each adds to an id


def script(access: str, scale: int) -> str:
    """Printing waits for the end, since the console would make exits of its own."""
    groups = () if access == "secure" else OPERATIONS.values()
    runs = [f"measure {scale * OPERATION_MS} {name}" for group in groups for name in group]
    runs += [f"measure {scale * WORKLOAD_MS} {name} '{line}'" for name, line in WORKLOADS.items()]
    return "\n".join([NETWORK_UP, "{", *runs, "} >/tmp/results", "cat /tmp/results"])


def point(lab: Lab, access: str, scale: int) -> Point:
    vm = linux_vm(script(access, scale), programs=[str(MEASURE)])
    if access == "secure":
        return Point(scenario(lab, {"linux": vm | {"network": "gem"}, "gem": ETHERNET}), READY)
    system = scenario(lab, {"linux": vm | {"devices": ["global_timer", "gem0"]}})
    if access == "direct":
        return Point(system, READY)
    commands = f"{script(access, scale)}\necho {READY}"
    images = native_linux(commands, [program(ARMHF, MEASURE)], "quiet")
    return Point(Prebuilt(system.board, images.elf), READY)


def sample(lab: Lab, scale: int) -> pd.DataFrame:
    measured = lab.measure({access: point(lab, access, scale) for access in ACCESSES})
    samples = pd.DataFrame(
        [
            (access, group, name, *numbers)
            for access, measurement in measured.items()
            for group, names in {**OPERATIONS, "workload": WORKLOADS}.items()
            for name in names
            for numbers in measurement.lines(name)
        ],
        columns=["access", "group", "name", "runs", "nanoseconds", *COUNTS],
    )
    samples["each"] = samples["nanoseconds"] / samples["runs"]
    native = samples[samples["access"] == "native"].set_index("name")["each"]
    return samples.assign(overhead=100 * (samples["each"] / samples["name"].map(native) - 1))


def run(lab: Lab, scale: int = 1) -> Outcome:
    """`scale` multiplies the windows."""
    lines = count_lines()
    units = dict.fromkeys(lines, "lines")
    if lab.quick:
        note = "A quick run builds no kernel, so it skips the workloads and only counts lines."
        return Outcome(lines, pd.DataFrame(columns=["access", "name"]), units, note)

    samples = sample(lab, scale)
    means = samples[samples["access"] == "direct"].groupby("group")["overhead"].mean()
    overheads = {f"{group}/overhead": means[group] for group in OPERATIONS}
    rates: dict[str, float] = {}
    speeds: dict[str, float] = {}
    for seen in samples[samples["group"] == "workload"].to_dict("records"):
        case = f"{seen['name']}/{ACCESSES[seen['access']]}"
        if seen["access"] != "native":
            overheads[f"{case}overhead"] = seen["overhead"]
            rates |= {case + count: 1e9 * seen[count] / seen["nanoseconds"] for count in COUNTS}
        if seen["name"] == "download":
            speeds[f"{case}speed"] = 8000 * DOWNLOAD_BYTES / seen["each"]
    for rows, unit in ((overheads, "%"), (rates, "1/s"), (speeds, "Mbit/s")):
        units |= dict.fromkeys(rows, unit)
    return Outcome(overheads | speeds | rates | lines, samples, units)


EXPERIMENT = Experiment(
    "nizza-linux",
    "TZ-Linux against native Linux (Frenzel et al., Figs. 8 to 12)",
    __doc__,
    run,
    draw,
    board="zynq7000",
)
