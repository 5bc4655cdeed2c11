"""A cycle-approximate virtual platform on which real TrustZone hypervisors run."""

import importlib
from typing import TYPE_CHECKING

from twoworlds._board import Board, load_board
from twoworlds._debugger import Location
from twoworlds._disassembly import Disassembly
from twoworlds._errors import InputError
from twoworlds._events import Event
from twoworlds._explain import Answer
from twoworlds._firmware import Firmware
from twoworlds._gdb import GdbServer
from twoworlds._lab import MeasurementError
from twoworlds._machine import Machine
from twoworlds._nizza.readings import vm_counts
from twoworlds._observe import Profile, Timing
from twoworlds._registers import Registers
from twoworlds._starter import new
from twoworlds._statistics import Statistics
from twoworlds._system import System, build, load_system
from twoworlds._trace import Recording, Trace
from twoworlds._urtz.readings import partition_faults, switch_samples

if TYPE_CHECKING:
    from twoworlds._bench import bench
    from twoworlds._calibrate import Calibration, calibrate
    from twoworlds._diagram import bus_diagram
    from twoworlds._explore import Exploration, explore
    from twoworlds._reproduce import Result, Results, reproduce
    from twoworlds._sweep import sweep

__all__ = [
    "Answer",
    "Board",
    "Calibration",
    "Disassembly",
    "Event",
    "Exploration",
    "Firmware",
    "GdbServer",
    "InputError",
    "Location",
    "Machine",
    "MeasurementError",
    "Profile",
    "Recording",
    "Registers",
    "Result",
    "Results",
    "Statistics",
    "System",
    "Timing",
    "Trace",
    "bench",
    "build",
    "bus_diagram",
    "calibrate",
    "explore",
    "load_board",
    "load_system",
    "new",
    "partition_faults",
    "reproduce",
    "sweep",
    "switch_samples",
    "vm_counts",
]

# These need pandas and Matplotlib, which take a second to import.
_LAZY = {
    "bench": "_bench",
    "bus_diagram": "_diagram",
    "sweep": "_sweep",
    **dict.fromkeys(("Calibration", "calibrate"), "_calibrate"),
    **dict.fromkeys(("Exploration", "explore"), "_explore"),
    **dict.fromkeys(("Result", "Results", "reproduce"), "_reproduce"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'twoworlds' has no attribute {name!r}")
        return getattr(importlib.import_module(f"twoworlds.{_LAZY[name]}"), name)
