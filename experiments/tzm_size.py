"""The bytes of code and data in each image, built with -Os. Data includes the FreeRTOS heap, and 1
KiB of main stack. The paper prints no size for its hypervisor, only about 25 KB for a small
FreeRTOS image.
"""

import pandas as pd
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from matplotlib.figure import Figure

from twoworlds._experiment import Experiment, Outcome
from twoworlds._lab import Lab
from twoworlds._plots import panels
from twoworlds._system import build

IMAGES = {
    "hypervisor_single": ("Hypervisor,\none core", "tzm-single", "hypervisor"),
    "hypervisor_amp": ("Hypervisor,\nAMP", "tzm-amp", "hypervisor"),
    "hypervisor_multi": ("Hypervisor,\ntwo guests", "tzm-multi", "hypervisor"),
    "freertos_idle": ("FreeRTOS,\nidle", "tzm-amp", "ns_vm"),
    "freertos_thread_metric": ("FreeRTOS,\nbasic test", "tzm-amp", "s_vm"),
}


def run(lab: Lab) -> Outcome:
    sections = []
    for name, (_, system, image) in IMAGES.items():
        with build(lab.system(system, {})).elf_files[image].open("rb") as file:
            for section in ELFFile(file).iter_sections():
                if section["sh_flags"] & SH_FLAGS.SHF_ALLOC:
                    part = "code" if section.name in (".text", ".ARM.exidx") else "data"
                    sections.append((name, section.name, part, section["sh_size"]))
    samples = pd.DataFrame(sections, columns=["image", "section", "part", "bytes"])
    totals = samples.groupby(samples["image"] + "/" + samples["part"], sort=False)["bytes"].sum()
    values = {str(key): float(size) for key, size in totals.items()}
    return Outcome(values, samples, dict.fromkeys(values, "bytes"))


def draw(rows: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(1, 1, width=8)
    for shift, part in ((-0.21, "code"), (0.21, "data")):
        sizes = rows.loc[[f"{name}/{part}" for name in IMAGES], "simulated"]
        axes.bar_label(
            axes.bar([n + shift for n in range(len(IMAGES))], sizes, 0.4, label=part),
            fmt="{:,.0f}",
            fontsize=8,
        )
    axes.set_xticks(range(len(IMAGES)), [label for label, _, _ in IMAGES.values()])
    axes.set_ylabel("bytes")
    axes.legend()
    return figure


EXPERIMENT = Experiment("tzm-size", "Code and data size", __doc__, run, draw)
