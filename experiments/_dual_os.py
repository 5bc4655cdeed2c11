"""The round trips that Spyridakis et al. and Paolino et al. both time."""

import pandas as pd

from twoworlds._board_juno import JunoFile
from twoworlds._lab import Lab, Point
from twoworlds._tkvm.linux_samples import linux_samples
from twoworlds._tkvm.readings import switch_cycles

READY = "ready"  # Linux prints it when its script has run
NO_KVM = (
    "A quick run builds no kernel, so it has no guest. The Normal world is a bare-metal program."
)


def round_trips(lab: Lab) -> pd.DataFrame:
    """A row for each sample: its `path`, and its `cycles`."""
    bare_metal = "world_switch" if lab.quick else "world_switch/bare_metal"
    points = {bare_metal: _bare_metal(lab, debug=False)}
    if not lab.quick:
        script = f"cat /proc/world_switch; vm exits; echo {READY}"
        points["world_switch/debug_build"] = _bare_metal(lab, debug=True)
        points["linux"] = Point(
            lab.system("tkvm-request", {"partitions.normal.linux.script": script}), READY
        )
    measured = lab.measure(points)
    paths = {}
    if linux := measured.pop("linux", None):
        paths = linux_samples(linux.console, lab.board._file_of(JunoFile).clocks.cpu)
    paths |= {path: measurement.reading for path, measurement in measured.items()}
    rows = [(path, cycles) for path, samples in paths.items() for cycles in samples]
    return pd.DataFrame(rows, columns=["path", "cycles"])


def _bare_metal(lab: Lab, *, debug: bool) -> Point:
    system = lab.system("dual-os-switch", {"hypervisor.debug": debug})
    return Point(system, "done", read=switch_cycles)
