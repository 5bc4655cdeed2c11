"""The "system.h" of each image: all that its code needs to know of the system file."""

from collections.abc import Mapping

from twoworlds._board_musca_a import SECURE_ALIAS, Device, MuscaFile
from twoworlds._firmware import Macros, braces
from twoworlds._system_file import cycles
from twoworlds._tzm.layout import Design
from twoworlds._tzm.system_file import DOORBELL, SLICE_TIMER

_GATEWAY_OFFSET = 32  # in the hypervisor's code; see start.S
# Where the privilege control block has each PPC's register of Non-secure ports.
_PPC_OFFSETS = (
    {"APB0": 0x70, "APB1": 0x74}
    | {f"AHBEXP{n}": 0x60 + 4 * n for n in range(4)}
    | {f"APBEXP{n}": 0x80 + 4 * n for n in range(4)}
)


def _address(device: Device, secure: bool) -> int:
    return device.bases[-1 if secure else 0]


def guest_macros(design: Design, name: str) -> Macros:
    file, board = design.file, design.board
    partition = file.partitions[name]
    hertz = board.core_hertz(partition.core)
    macros: dict[str, int | str] = {
        "PARTITION_IS_SECURE": partition.secure,
        "YIELDS_TO_GUESTS": partition.secure and bool(file.guests_on(partition.core)),
        "CORE_HZ": hertz,
        "SYSTEM_HZ": board.hertz("system"),
        "TICK_CYCLES": cycles(partition.tick, hertz),
    }
    for device_name in partition.devices:
        device = board.devices[device_name]
        macros[f"{device_name.upper()}_BASE"] = hex(_address(device, partition.secure))
        if device.irqs:
            macros[f"{device_name.upper()}_IRQ"] = device.irqs[0]
    if board.console in partition.devices:
        macros["CONSOLE_BASE"] = f"{board.console.upper()}_BASE"
    if partition.stack:
        macros["STACK_APART"] = 1
    if partition.software_interrupt is not None:
        macros["SOFTWARE_IRQ"] = partition.software_interrupt
    if partition.message_interrupt is not None:
        macros["MESSAGE_IRQ"] = partition.message_interrupt
    if file.hypervisor:
        macros["TZM_GATEWAY"] = hex(design.layout["hypervisor", "code"].address + _GATEWAY_OFFSET)
        macros |= {f"ID_{other.upper()}": number for number, other in enumerate(file.partitions)}
    return macros | partition.defines


def _partition_entry(design: Design, name: str) -> str:
    file, board = design.file, design.board
    partition = file.partitions[name]
    irqs = sum(1 << irq for irq in partition.irqs(board))
    first = ["code", "stack" if partition.stack else "data"]  # see struct partition
    parts = dict.fromkeys([*first, *partition.placements()])
    regions = [(r.address, r.size) for r in (design.layout[name, part] for part in parts)]
    if not partition.secure:
        regions += [(board.devices[d].base, board.devices[d].size) for d in partition.devices]
    fields = {
        "core": partition.core,
        "secure": int(partition.secure),
        "start": int(partition.start),
        "message_irq": -1 if partition.message_interrupt is None else partition.message_interrupt,
        "sends_to": sum(
            1 << n for n, peer in enumerate(file.partitions) if peer in partition.sends_to
        ),
        "irqs": braces(irqs >> shift & 0xFFFF_FFFF for shift in (0, 32, 64)),
        "regions": braces(braces(region) for region in regions),
    }
    return braces(f".{key} = {value}" for key, value in fields.items())


def _mpc(board: MuscaFile, memory: str) -> str | None:
    mpc = board.memories[memory].mpc
    return f"(struct mpc*){mpc.base | SECURE_ALIAS:#x}" if mpc else None


def hypervisor_macros(design: Design) -> Macros:
    file, board = design.file, design.board
    assert file.hypervisor
    memories = [
        braces([mpc, braces([region.offset, region.size])])
        for region in design.layout.values()
        if not region.secure and (mpc := _mpc(board, region.memory))
    ]
    ports: dict[str, int] = {}
    for partition in file.partitions.values():
        for device in (board.devices[name] for name in partition.devices):
            if device.ppc and not partition.secure:
                ports[device.ppc] = ports.get(device.ppc, 0) | 1 << device.ppc_port
    control = board.devices["privilege_control"].base
    port_entries = [
        braces([f"(reg32*){control + _PPC_OFFSETS[ppc]:#x}", bits]) for ppc, bits in ports.items()
    ]
    macros: dict[str, int | str] = {
        "PARTITION_COUNT": len(file.partitions),
        "CORE_COUNT": 1 + max(partition.core for partition in file.partitions.values()),
        "MPU_REGIONS": board.m33.mpu_regions,
        "START_CPU1": bool(file.guests_on(1)),
        "S_VM": next((n for n, p in enumerate(file.partitions.values()) if p.secure), 0),
        "PARTITIONS": braces(_partition_entry(design, name) for name in file.partitions),
        "MPCS": braces([*filter(None, (_mpc(board, name) for name in board.memories)), "0"]),
        "NON_SECURE_MEMORIES": braces([*memories, "{0}"]),
        "NON_SECURE_PORTS": braces([*port_entries, "{0}"]),
    }
    if DOORBELL in file.hypervisor_devices():
        macros["DOORBELL"] = f"((struct mhu*){_address(board.devices[DOORBELL], True):#x})"
        macros["DOORBELL_IRQ"] = board.devices[DOORBELL].irqs[0]
    if SLICE_TIMER in file.hypervisor_devices():
        macros["SLICE_TIMER_BASE"] = hex(_address(board.devices[SLICE_TIMER], True))
        macros["SLICE_TIMER"] = "((struct timer*)SLICE_TIMER_BASE)"
        macros["SLICE_IRQ"] = board.devices[SLICE_TIMER].irqs[0]
        macros["SLICE_CYCLES"] = f"{cycles(file.hypervisor.slice or 0, board.hertz('system'))}U"
    return macros


def loader_macros(design: Design, payloads: Mapping[int, str]) -> Macros:
    """`payloads` are the names of the files to copy, by the address that they go to."""
    file = design.file
    name, partition = next(iter(file.partitions.items()))
    return {
        "ENTRY_VECTORS": hex(
            design.layout["hypervisor" if file.hypervisor else name, "code"].address
        ),
        "ENTRY_CORE": 0 if file.hypervisor else partition.core,
        "CACHE_HANDLERS": file.caches.handlers,
        "CACHED_CORES": file.caches.cpu0 | file.caches.cpu1 << 1,
        "PAYLOADS": "; ".join(f'payload {to:#x}, "{path}"' for to, path in payloads.items()),
    }
