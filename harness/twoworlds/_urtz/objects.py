"""The kernel's objects, and the capabilities that each partition starts with."""

from collections.abc import Iterator
from dataclasses import dataclass

from twoworlds._board_zynq7000 import ZynqFile
from twoworlds._urtz.system_file import SystemFile

# The register that opens a device to the Non-secure world, and which of its bits do.
_APB = "can0 can1 qspi gpio i2c0 i2c1 uart0 uart1 spi0 spi1 smc gem0 gem1 usb0 usb1"
_GATES = {guard: (0xE020_0018, 1 << n) for n, guard in enumerate(_APB.split())} | {
    "sdio0": (0xE020_0008, 1),
    "sdio1": (0xE020_000C, 1),
    "ttc1": (0xF890_0028, 0x3F),
}
_FPGA_GATES = {"gp0": (0xF890_001C, 1), "gp1": (0xF890_0020, 1)}
_PAGED_MEGABYTES = (0xE00, 0xE01, 0xF80)  # see address_spaces.cpp
_PAGE = 0x1000

_SENDING = ("send", "send_receive", "send_receive_donate")
_RECEIVING = ("receive", "receive_blocking", "receive_donate", "watch")
_SHARING = ("grant", "revoke")
_MAPPING = ("map", "unmap", "write")
_HANDLING = ("enable", "disable", "set_priority", "set_port", "complete")
FIXED = {
    "self": ("lookup", "exit"),
    "address_space": ("create_pages", "create_slice"),
    "event_gate": ("configure", "finish"),
}
PRINTED = "printed"  # the port at which a partition with `prints_to` gets its answers


@dataclass(frozen=True)
class Device:
    address: int
    gate: tuple[int, int] | None  # without one it is for tasks only
    irqs: list[int]

    @property
    def suits_tasks(self) -> bool:
        return self.address % _PAGE == 0


@dataclass(frozen=True)
class Port:
    name: str
    owner: str
    privileged: bool


@dataclass(frozen=True)
class Capability:
    kind: str
    index: int
    default: tuple[str, ...]  # the rights that it has unless the file says otherwise
    possible: tuple[str, ...]


def devices(board: ZynqFile) -> dict[str, Device]:
    """Those that a partition can have."""
    found = {
        name: Device(device.base, _GATES.get(device.guard or ""), device.irqs)
        for name, device in board.devices.items()
        if (device.guard in _GATES or name == "ttc0")
        and device.size == _PAGE
        and device.base % _PAGE == 0
        and device.base >> 20 in _PAGED_MEGABYTES
    }
    timer = board.devices["global_timer"]
    return found | {"global_timer": Device(timer.base, (0xF8F0_0054, 1 << 8), timer.irqs)}


def fpga_ports(file: SystemFile, board: ZynqFile) -> dict[str, str]:
    """Those that lead to a guest's bank, each with that guest."""
    banks = board.memories.banks
    guards = {banks[p.bank.memory].guard or "": n for n, p in file.partitions.items() if p.bank}
    return {guard: name for guard, name in guards.items() if guard in _FPGA_GATES}


def kernel_devices(file: SystemFile, board: ZynqFile) -> dict[str, Device]:
    """An FPGA port is one too. It goes by its gate's address, which is no page for tasks to get."""
    gates = {port: _FPGA_GATES[port] for port in fpga_ports(file, board)}
    return devices(board) | {port: Device(gate[0], gate, []) for port, gate in gates.items()}


def interrupts(name: str, device: Device) -> dict[str, int]:
    return {f"{name}_irq{n or ''}": irq for n, irq in enumerate(device.irqs)}


def ports(file: SystemFile) -> Iterator[Port]:
    for owner, partition in file.partitions.items():
        yield from (Port(name, owner, False) for name in partition.ports)
        yield from (Port(name, owner, True) for name in partition.privileged_ports)
        if partition.prints_to:
            yield Port(PRINTED, owner, False)


def offered(file: SystemFile, board: ZynqFile, name: str) -> dict[str, Capability]:
    """All that a partition could have a capability for, by name."""
    partition = file.partitions[name]
    found = {key: Capability(key, 0, rights, rights) for key, rights in FIXED.items()}
    for index, port in enumerate(ports(file)):
        if port.owner == name:
            rights = _SENDING + _RECEIVING + _SHARING
            found[port.name] = Capability("port", index, rights, rights)
        elif port.name != PRINTED:
            default = ("send_receive_donate",) if port.name == partition.prints_to else ()
            found[port.name] = Capability("port", index, default, _SENDING + _SHARING)
    for index, lock in enumerate(file.hypervisor.locks if file.hypervisor else []):
        found[lock] = Capability("lock", index, (), ("lock", "try_lock", "unlock", *_SHARING))
    handling = ("complete",) if partition.is_guest else _HANDLING
    optional = ("set_critical",) if partition.is_guest else ()
    for index, (key, device) in enumerate(kernel_devices(file, board).items()):
        if fpga_ports(file, board).get(key) == name:
            found[key] = Capability("device", index, ("write",), ("write",))
        elif key in partition.devices:
            found[key] = Capability("device", index, _MAPPING, _MAPPING + _SHARING)
            for line, irq in interrupts(key, device).items():
                found[line] = Capability("interrupt", irq, handling, handling + optional)
    return found


def space(file: SystemFile, board: ZynqFile, name: str) -> dict[str, tuple[Capability, list[str]]]:
    """A partition's capabilities with their rights, in the order of their slots."""
    listed = file.partitions[name].capabilities
    calls = file.hypervisor is not None and file.hypervisor.kind == "urtzvisor"
    return {
        key: (c, listed.get(key, list(c.default)) if calls or c.kind == "device" else [])
        for key, c in offered(file, board, name).items()
        if c.default or key in listed
    }
