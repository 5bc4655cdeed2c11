"""What uRTZVisor records about itself, read from its memory."""

import struct
from typing import TYPE_CHECKING

from twoworlds._errors import InputError
from twoworlds._machine import Machine

if TYPE_CHECKING:
    import pandas as pd

# In the order of Fault, in core/partitions.h.
_FAULTS = (
    None, "undefined instruction", "prefetch abort", "data abort", "imprecise abort",
    "bad signal stack",
)  # fmt: skip


def _variable(machine: Machine, name: str, setting: str) -> bytes:
    try:
        return machine.variable(name, "hypervisor")
    except InputError:
        raise InputError(f"this needs a machine made from a system with {setting}") from None


def _words(content: bytes) -> list[int]:
    return [word for (word,) in struct.iter_unpack("<I", content)]


def switch_samples(machine: Machine) -> "pd.DataFrame":
    """The last 256 switches of each kind, oldest first: the cycles of each step, and in total."""
    import pandas as pd

    def read(name: str) -> bytes:
        return _variable(machine, f"switch_{name}", "hypervisor.measure = true")

    kinds, steps = (read(name).rstrip(b"\0").decode().split() for name in ("kinds", "steps"))
    samples = list(struct.iter_unpack(f"<{len(steps)}I", read("samples")))
    kept = len(samples) // len(kinds)
    rows = [
        (kind, *samples[row * kept + n % kept])
        for row, (kind, count) in enumerate(zip(kinds, _words(read("counts")), strict=True))
        for n in range(max(0, count - kept), count)
    ]
    table = pd.DataFrame(rows, columns=["kind", *steps])
    return table.assign(total=table[steps].sum(axis=1))


def partition_faults(machine: Machine) -> "pd.DataFrame":
    """For each partition, how often it has faulted, and its last fault."""
    import pandas as pd

    records = struct.iter_unpack(
        "<4I", _variable(machine, "partition_faults", "uRTZVisor or Nizza")
    )
    return pd.DataFrame(
        [(count, _FAULTS[fault], pc, address) for count, fault, pc, address in records],
        index=[name for name in machine._symbols.images if name != "hypervisor"],
        columns=["faults", "fault", "pc", "address"],
    )
