"""What Nizza's VMMs record, read from their memory."""

import struct
from typing import TYPE_CHECKING

from twoworlds._errors import InputError
from twoworlds._machine import Machine
from twoworlds._nizza.system_file import vmm_of

if TYPE_CHECKING:
    import pandas as pd

# In the order of nizza_abi.h, of `struct vm_counts` and of `struct phases`.
DEVICES = ("vm", "interrupts", "timer", "serial", "block", "network", "screen")
_COUNTS = ("call_exits", "injected", "injected_timer", "refused")
PHASES = ("exit", "to_vmm", "handling", "from_vmm", "entry")


def words(machine: Machine, name: str, image: str) -> list[int]:
    return [word for (word,) in struct.iter_unpack("<I", machine.variable(name, image))]


def newest(ring: list[int], count: int) -> list[int]:
    """What is left in a ring to which so many were added, oldest first."""
    return [ring[n % len(ring)] for n in range(max(0, count - len(ring)), count)]


def vm_counts(machine: Machine) -> "pd.DataFrame":
    """For each VM: its exits, the virtual interrupts that it took, and its refused requests."""
    import pandas as pd

    images = machine._symbols.images
    vms = [name for name in images if vmm_of(name) in images]
    rows = [
        [
            words(machine, "vm_state", vmm_of(vm))[0],
            *words(machine, "vm_counts", vmm_of(vm)),
        ]
        for vm in vms
    ]
    return pd.DataFrame(rows, index=vms, columns=["interrupt_exits", *_COUNTS])


def _measured(machine: Machine, name: str, vm: str) -> list[int]:
    try:
        return words(machine, name, vmm_of(vm))
    except InputError:
        raise InputError(f"this needs a VM {vm!r}, and hypervisor.measure = true") from None


def request_samples(machine: Machine, vm: str) -> "pd.DataFrame":
    """The cycles of each phase of a VM's last 256 requests to each device."""
    import pandas as pd

    flat = _measured(machine, "request_samples", vm)
    kept = len(flat) // len(DEVICES) // len(PHASES)
    rows = [
        (DEVICES[device], *flat[(device * kept + n) * len(PHASES) :][: len(PHASES)])
        for device, count in enumerate(_measured(machine, "request_counts", vm))
        for n in newest(list(range(kept)), count)
    ]
    return pd.DataFrame(rows, columns=["device", *PHASES])


def lateness_samples(machine: Machine, vm: str) -> list[int]:
    """The last answers to a VM that asked how late its timer's handler was, in cycles."""
    (count,) = _measured(machine, "lateness_count", vm)
    return [2 * ticks for ticks in newest(_measured(machine, "lateness_samples", vm), count)]
