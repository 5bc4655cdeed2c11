"""One kernel image runs natively, as TZ-Linux with direct access to the Ethernet controller, and as
TZ-Linux behind the Secure driver. Each has one core at 1 GHz, 128 MiB and a tick of 10 ms. The
paper's figures are from a RealView board at 100 MHz, with Linux 2.6.31 where we have 6.1.

The programs are our own. After one run to warm the caches, each repeats until it has filled its
window, by Linux's clock. `audio` decodes and filters sound, `download` fetches 4 MB with wget from
the simulated peer, and `mixed` fetches a small file and passes it through a pipeline of programs.
The VMM counts the exits and the injected interrupts, and the program reads those counts. The
overheads of arithmetic and of system calls are means over the operations.

L4Linux was not rebuilt: its figures are quoted from the paper's text. Source lines are without
blanks and comments, and leave out the headers that several devices share.
"""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab, Point, Prebuilt
from twoworlds._linux import native_linux
from twoworlds._linux.initramfs import program
from twoworlds._linux.tools import ARMHF
from twoworlds._linux.zynq import TZ_LINUX
from twoworlds._plots import PALETTE, PUBLISHED, beside_published, panels
from twoworlds.experiments._nizza import ETHERNET, NETWORK_UP, PEER, READY, linux_vm, scenario
from twoworlds.experiments.urtz_size import code_of

MEASURE = TZ_LINUX / "programs" / "measure.c"
ARITHMETIC = (
    *("integer_add", "integer_multiply", "integer_divide"),
    *("float_add", "float_multiply", "double_divide"),
)
SYSTEM_CALLS = ("null", "read", "write", "stat", "open_close", "signal", "fork")
DOWNLOAD_BYTES = 4_000_000
WORKLOADS = {
    "audio": "",
    "mixed": f"wget -qO /tmp/in http://{PEER}/8000 && od -An -tu2 /tmp/in | sort | gzip >/tmp/out",
    "download": f"wget -qO /dev/null http://{PEER}/{DOWNLOAD_BYTES}",
}
OPERATION_MS, WORKLOAD_MS = 20, 100
COUNTS = ("call_exits", "interrupt_exits", "injected", "injected_timer")

# Our driver and our device, and the lines that the paper's Table 2 gives for its own.
DEVICES = {
    "interrupts": ("interrupts.c", "interrupt_controller.c", 67, 103),
    "timer": ("timer.c", "timer.c", 84, 72),
    "serial": ("serial.c", "serial.c", 180, 130),
    "block": ("block.c", "block.c", 210, 67),
    "network": ("network.c", "network.c", 320, 210),
    "screen": ("screen.c", "screen.c", None, None),
}
L4LINUX = {"download": 40}  # % over native; its system calls take 200 to 1,750 % more


def script(access: str, scale: int) -> str:
    """Printing waits for the end, since the console would make exits of its own."""
    operations = () if access == "secure" else (*ARITHMETIC, *SYSTEM_CALLS)
    lines = [f"measure {scale * OPERATION_MS} {name}" for name in operations]
    lines += [f"measure {scale * WORKLOAD_MS} {name} '{line}'" for name, line in WORKLOADS.items()]
    return "\n".join([NETWORK_UP, "{", *lines, "} >/tmp/results", "cat /tmp/results"])


def point(lab: Lab, access: str, scale: int) -> Point:
    vm = linux_vm(script(access, scale), programs=[str(MEASURE)])
    if access == "secure":
        return Point(scenario(lab, {"linux": vm | {"network": "gem"}, "gem": ETHERNET}), READY)
    system = scenario(lab, {"linux": vm | {"devices": ["global_timer", "gem0"]}})
    if access == "direct":
        return Point(system, READY)
    images = native_linux(
        f"{script(access, scale)}\necho {READY}", [program(ARMHF, MEASURE)], "quiet"
    )
    return Point(Prebuilt(system.board, images.elf), READY)


def source_lines() -> dict[str, float]:
    files = {f"{name}/driver": TZ_LINUX / "drivers" / row[0] for name, row in DEVICES.items()}
    files |= {f"{name}/device": TZ_LINUX.parent / "vmm" / row[1] for name, row in DEVICES.items()}
    files |= {"idle/driver": TZ_LINUX / "drivers" / "idle.c"}
    counts = {
        name: sum(bool(line.strip()) for line in code_of(file).splitlines())
        for name, file in {**files, **{f.name: f for f in TZ_LINUX.glob("drivers/*.[ch]")}}.items()
    }
    lines: dict[str, float] = {f"lines/{name}": counts[name] for name in files}
    lines["lines/platform"] = sum(counts[f"{n}/driver"] for n in ("interrupts", "timer", "idle"))
    lines["lines/added"] = sum(count for name, count in counts.items() if name not in files)
    patch = (TZ_LINUX / "build.patch").read_text().splitlines()
    lines["lines/changed"] = sum(line[:1] in ("+", "-") and line[1] != line[0] for line in patch)
    return lines


def run(lab: Lab, scale: int = 1) -> Outcome:
    lines = source_lines()
    units = dict.fromkeys(lines, "lines")
    if lab.quick:
        note = "A quick run builds no kernel, so it skips the workloads and only counts lines."
        return Outcome(lines, pd.DataFrame(columns=["access", "name"]), units, note)

    measured = lab.measure({a: point(lab, a, scale) for a in ("native", "direct", "secure")})
    samples = pd.DataFrame(
        [
            (access, name, *numbers)
            for access, measurement in measured.items()
            for name in (*ARITHMETIC, *SYSTEM_CALLS, *WORKLOADS)
            for numbers in measurement.lines(name)
        ],
        columns=["access", "name", "runs", "nanoseconds", *COUNTS],
    )
    each = (
        (samples["nanoseconds"] / samples["runs"])
        .groupby([samples["access"], samples["name"]])
        .sum()
    )
    samples["overhead"] = [
        100 * (each[access, name] / each["native", name] - 1)
        for access, name in zip(samples["access"], samples["name"], strict=True)
    ]
    table = samples.set_index(["access", "name"])
    values = {
        f"{group}/overhead": table["overhead"]["direct"][list(names)].mean()
        for group, names in (("arithmetic", ARITHMETIC), ("syscall", SYSTEM_CALLS))
    }
    rates = {}
    for name in WORKLOADS:
        for access, prefix in (("direct", name), ("secure", f"{name}/secure")):
            values[f"{prefix}/overhead"] = table["overhead"][access, name]
            for count in COUNTS:
                rates[f"{prefix}/{count}"] = (
                    1e9 * table[count][access, name] / table["nanoseconds"][access, name]
                )
    units |= dict.fromkeys(values, "%") | dict.fromkeys(rates, "1/s")
    return Outcome(values | rates | lines, samples, units)


def draw_lines(axes: Axes, rows: pd.DataFrame, part: str, title: str) -> None:
    shown = rows.loc[[f"lines/{name}/{part}" for name in DEVICES]]
    paper = [row[2 if part == "driver" else 3] for row in DEVICES.values()]
    shown = shown.assign(published=pd.array(paper, dtype=float))
    beside_published(axes, shown, list(DEVICES), title=title, unit="lines", number="{:.0f}")


def draw_operations(axes: Axes, samples: pd.DataFrame, names: tuple[str, ...], title: str) -> None:
    overheads = samples[samples["access"] == "direct"].set_index("name")["overhead"][list(names)]
    bars = axes.bar([name.replace("_", "\n") for name in names], overheads, 0.6)
    axes.bar_label(bars, fmt="{:.2f}", fontsize=7)
    axes.set(title=title, ylabel="% more time than native")
    axes.margins(y=0.2)


def draw_workloads(axes: Axes, rows: pd.DataFrame) -> None:
    bars = {
        "TZ-Linux": (PALETTE[0], rows["simulated"], "{}/overhead"),
        "TZ-Linux/secure": (PALETTE[1], rows["simulated"], "{}/secure/overhead"),
        "paper's TZ-Linux": (PUBLISHED, rows["published"], "{}/overhead"),
        "paper's L4Linux": ("black", pd.Series(L4LINUX), "{}"),
    }
    for n, (label, (colour, values, key)) in enumerate(bars.items()):
        heights = values.reindex([key.format(name) for name in WORKLOADS])
        drawn = axes.bar([x + 0.2 * n for x in range(3)], heights, 0.19, color=colour, label=label)
        axes.bar_label(drawn, fmt="{:.1f}", fontsize=7)
    axes.set_xticks([x + 0.3 for x in range(3)], list(WORKLOADS))
    axes.set(title="Workloads (Fig. 10)", ylabel="% more time than native")
    axes.legend(fontsize=8, loc="upper left")


def draw_rates(axes: Axes, rows: pd.DataFrame, counts: dict[str, str], title: str) -> None:
    cases = [f"{name}{access}" for name in WORKLOADS for access in ("", "/secure")]
    for n, (count, label) in enumerate(counts.items()):
        heights = rows["simulated"][[f"{case}/{count}" for case in cases]]
        drawn = axes.bar([x + 0.4 * n for x in range(len(cases))], heights, 0.38, label=label)
        axes.bar_label(drawn, fmt="{:.0f}", fontsize=7)
    axes.set_xticks([x + 0.2 for x in range(len(cases))], [c.replace("/", "\n") for c in cases])
    axes.set(title=title, ylabel="a second", yscale="log")
    axes.set_ylim(bottom=10)
    axes.legend(fontsize=8, loc="upper left")


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, (*each, drivers, devices) = panels(1 if samples.empty else 4, 2, width=12, height=2.9)
    draw_lines(drivers, rows, "driver", "Access drivers (Tables 1 and 2)")
    draw_lines(devices, rows, "device", "The VMM's devices (Table 2)")
    if each:
        arithmetic, calls, workloads, native, exits, injected = each
        draw_operations(arithmetic, samples, ARITHMETIC, "Arithmetic (Fig. 8)")
        title = "System calls (Fig. 9). The paper: 2 %, and 200 to 1,750 % for L4Linux"
        draw_operations(calls, samples, SYSTEM_CALLS, title)
        draw_workloads(workloads, rows)
        draw_throughput(native, samples)
        causes = {"call_exits": "monitor calls", "interrupt_exits": "interrupts"}
        draw_rates(exits, rows, causes, "Exits (Fig. 11)")
        sources = {"injected": "all", "injected_timer": "the timer's"}
        draw_rates(injected, rows, sources, "Injected interrupts (Fig. 12)")
    return figure


def draw_throughput(axes: Axes, samples: pd.DataFrame) -> None:
    downloads = samples[samples["name"] == "download"]
    speeds = 8000 * DOWNLOAD_BYTES * downloads["runs"] / downloads["nanoseconds"]
    axes.bar_label(axes.bar(downloads["access"], speeds, 0.5), fmt="{:.0f}", fontsize=7)
    axes.set(title="The download's speed", ylabel="Mbit/s")
    axes.margins(y=0.2)


EXPERIMENT = Experiment(
    "nizza-linux",
    "TZ-Linux against native Linux (Frenzel et al., Figs. 8 to 12)",
    __doc__,
    run,
    draw,
    board="zynq7000",
)
