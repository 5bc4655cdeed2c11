"""The kernel is built with -O3 for the scenario of section 4.1: two guests and five servers, three
of which the guests share, with twelve ports. Text includes constants and the generated tables. Data
is what is fixed at compile time, without the stack, the translation tables and the pool of
messages. Source lines are those of the kernel and its drivers, without blanks and comments. The
boot loader is not counted.

Ours is an independent implementation, so the paper's figures are only shown beside it.
"""

import re
from pathlib import Path

import pandas as pd
from elftools.elf.elffile import ELFFile
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._firmware import FIRMWARE
from twoworlds._lab import Lab
from twoworlds._plots import beside_published, panels
from twoworlds._system import System, build
from twoworlds.experiments._urtz import scenario

KERNEL = FIRMWARE / "urtzvisor"
SERVERS_OF = {"first": (0, 1, 2, 3), "second": (0, 1, 2, 4)}
SECTIONS = {".text": "text", ".signal_return": "text", ".bss": "data", ".tables": "tables"}
LANGUAGES = {".cpp": "cpp", ".h": "cpp", ".c": "cpp", ".S": "assembly"}
PANELS = {
    "KiB": {"text": "Text", "data": "Data", "tables": "Translation\ntables"},
    "lines": {"lines/cpp": "C++ and C", "lines/assembly": "Assembly"},
    "count": {"hypercalls": "Hypercalls"},
}


def seven_partitions(lab: Lab) -> System:
    """A server has a port for requests and one for interrupts, and a guest one for answers."""
    guests = {
        name: {
            "program": "idle",
            "budget": "10ms",
            "ports": [f"{name}_answers"],
            "capabilities": {f"requests{n}": ["send_receive_donate"] for n in servers},
        }
        for name, servers in SERVERS_OF.items()
    }
    servers = {
        f"server{n}": {"kind": "task", "program": "idle", "ports": [f"requests{n}", f"irqs{n}"]}
        for n in range(5)
    }
    return scenario(lab, {**guests, **servers})


def code_of(path: Path) -> str:
    comments = r"/\*.*?\*/|//[^\n]*" + (r"|@[^\n]*" if path.suffix == ".S" else "")
    return re.sub(comments, "", path.read_text(), flags=re.DOTALL)


def run(lab: Lab) -> Outcome:
    with build(seven_partitions(lab)).elf_files["hypervisor"].open("rb") as file:
        sizes = {section.name: section["sh_size"] for section in ELFFile(file).iter_sections()}
    parts = [(row, section, sizes[section] / 1024) for section, row in SECTIONS.items()]
    for path in sorted([*KERNEL.rglob("*"), *(FIRMWARE / "drivers" / "zynq").iterdir()]):
        if path.suffix in LANGUAGES and path.name != "gem.h":  # the kernel has no use for it
            lines = sum(bool(line.strip()) for line in code_of(path).splitlines())
            name = path.relative_to(FIRMWARE).as_posix()
            parts.append((f"lines/{LANGUAGES[path.suffix]}", name, lines))
    operations, _ = code_of(KERNEL / "hypercalls.h").split("URTZ_OPERATION_COUNT")
    parts += [("hypercalls", name, 1) for name in re.findall(r"URTZ_\w+", operations)]

    samples = pd.DataFrame(parts, columns=["row", "part", "size"])
    totals = samples.groupby("row", sort=False)["size"].sum()
    units = {row: unit for unit, labels in PANELS.items() for row in labels}
    return Outcome({str(row): size for row, size in totals.items()}, samples, units)


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, each = panels(1, 3)
    for axes, (unit, labels) in zip(each, PANELS.items(), strict=True):
        shown = rows.loc[list(labels)]
        beside_published(axes, shown, [*labels.values()], title="", unit=unit, number="{:,.0f}")
    return figure


EXPERIMENT = Experiment(
    "urtz-size", "TCB size (Martins et al., section 4.1)", __doc__, run, draw, board="zynq7000"
)
