"""The set-ups that the experiments of Frenzel et al. share."""

from collections.abc import Mapping

from twoworlds._board_zynq7000 import ZynqFile
from twoworlds._document import Settings
from twoworlds._lab import Lab
from twoworlds._nizza.system_file import PROGRAMS
from twoworlds._system import System

READY = "ready"  # Linux prints it when its script has run
PEER = "192.0.2.1"
NETWORK_UP = f"ifconfig eth0 192.0.2.2 up; until ping -c 1 -W 1 {PEER} >/dev/null; do :; done"
ETHERNET = {"kind": "task", "program": "ethernet", "priority": 50, "devices": ["gem0"]}

# What Linux does in place of each bare-metal program.
_SCRIPTS = {
    "spin": "while :; do :; done &",
    "flooder": "flooder &",
    "lateness": "",
    "requests": f"""
        {NETWORK_UP}
        for n in $(seq 50); do
            dd if=/dev/zero of=/dev/nzd bs=4k count=1 seek=$n oflag=direct 2>/dev/null
            dd if=/dev/nzd of=/dev/null bs=4k count=1 skip=$n iflag=direct 2>/dev/null
            ping -c 1 -s 1472 {PEER} >/dev/null
            echo -n .
        done
        echo
    """,
}


def linux_vm(script: str, **keys: object) -> dict[str, object]:
    linux = {"script": f"{script}\necho {READY}", **keys}
    return {"size": "128MiB", "devices": ["global_timer"], "linux": linux}


def linux_guest(program: str) -> dict[str, object]:
    """The keys of a VM in which TZ-Linux does what a bare-metal program does."""
    flags = "nizza_lateness=1" if program == "lateness" else ""
    programs = [str(PROGRAMS[program])] if program == "flooder" else []
    return linux_vm(_SCRIPTS[program], command_line=flags, programs=programs)


def guest(lab: Lab, program: str) -> dict[str, object]:
    return {"program": program} if lab.quick else linux_guest(program)


def guest_name(lab: Lab) -> str:
    return "the bare-metal guest" if lab.quick else "TZ-Linux"


def scenario(lab: Lab, partitions: Mapping[str, Settings], *, measure: bool = False) -> System:
    hypervisor = {"kind": "nizza", "measure": measure}
    return lab.system("nizza-two-vms", {"partitions": dict(partitions), "hypervisor": hypervisor})


def microseconds_per_cycle(system: System) -> float:
    return 1e6 / system.board._file_of(ZynqFile).clocks.hertz()["cpu"]
