"""The round trips that Spyridakis et al. and Paolino et al. both time."""

import pandas as pd

from twoworlds._board_juno import JunoFile
from twoworlds._lab import Lab, Point
from twoworlds._tkvm.linux_samples import linux_samples
from twoworlds._tkvm.readings import switch_cycles

READY = "ready"  # Linux prints it when its script has run
NO_KVM = (
    "A quick run builds no kernel, so it has no guest. A bare-metal program switches worlds in a "
    "loop, which keeps the monitor in the caches and halves the time."
)

# The paper's kernel module makes one call each time that it is loaded, and so does each `cat`.
# Printing waits for the end, since the UART's interrupts would lengthen some samples.
_SCRIPT = f"""
    {{
        for n in $(seq 1000); do cat /proc/world_switch_once; done
        cat /proc/world_switch
        vm exits
    }} >/tmp/samples
    cat /tmp/samples
    echo {READY}
"""
_PATHS = {
    "world_switch_once": "world_switch",
    "world_switch": "world_switch/in_a_loop",
    "guest_to_secure": "forwarded",
}


def round_trips(lab: Lab) -> pd.DataFrame:
    """A row for each sample: its `path`, and its `cycles`."""
    bare_metal = "world_switch" if lab.quick else "world_switch/bare_metal"
    points = {bare_metal: _bare_metal(lab, debug=False)}
    if not lab.quick:
        points["world_switch/debug_build"] = _bare_metal(lab, debug=True)
        points["linux"] = Point(
            lab.system("tkvm-request", {"partitions.normal.linux.script": _SCRIPT}), READY, "30s"
        )
    measured = lab.measure(points)
    paths = {}
    if linux := measured.pop("linux", None):
        printed = linux_samples(linux.console, lab.board._file_of(JunoFile).clocks.cpu)
        paths = {_PATHS.get(name, name): samples for name, samples in printed.items()}
    paths |= {path: measurement.reading for path, measurement in measured.items()}
    rows = [(path, cycles) for path, samples in paths.items() for cycles in samples]
    return pd.DataFrame(rows, columns=["path", "cycles"])


def _bare_metal(lab: Lab, *, debug: bool) -> Point:
    system = lab.system("dual-os-switch", {"hypervisor.debug": debug})
    return Point(system, "done", read=switch_cycles)
