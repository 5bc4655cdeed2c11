"""What is wrong between keys of a Zynq's system file that are each right alone."""

from twoworlds._board_zynq7000 import ZynqFile
from twoworlds._document import Problems, Table
from twoworlds._errors import suggest
from twoworlds._system_file import check_programs
from twoworlds._units import PICOSECONDS, format_size
from twoworlds._urtz import objects
from twoworlds._urtz.system_file import (
    FREERTOS_PROGRAMS,
    PROGRAMS,
    SLICES,
    VIRTUAL_TIMER,
    SystemFile,
)

_SHORTEST, _LONGEST = PICOSECONDS // 100_000, PICOSECONDS
_MAX_PORTS = 32
_MAX_INTERRUPTS = 8
_MAX_CAPABILITIES = 48  # of 64 slots; the rest are for grants and replies
_OF_ANY_GUEST = {
    "os",
    "program",
    "sources",
    "include_folders",
    "marks",
    "defines",
    "tick",
    "tick_timer",
    "devices",
    "segment",
    "size",
    "ocm",
    "bank",
}
_OF_GUESTS_ONLY = ("os", "segment", "ocm", "bank", "tick", "tick_timer")
_NOT_IN_RTZVISOR = {
    "domain0", "slice", "locks", "priority", "interrupt_limit", "ports", "privileged_ports",
    "prints_to", "slices", "capabilities",
}  # fmt: skip
# What the firmware's drivers take for granted.
_EXPECTED = {
    "scu": (0xF8F0_0000, []),
    "gic_cpu": (0xF8F0_0100, []),
    "global_timer": (0xF8F0_0200, [27]),
    "private_timers": (0xF8F0_0600, [29, 30]),
    "gic": (0xF8F0_1000, []),
    "l2": (0xF8F0_2000, [34]),
    "io_security": (0xE020_0000, []),
    "main_security": (0xF890_0000, []),
    VIRTUAL_TIMER: (0xF800_2000, [69, 70, 71]),
}
_VIRTUAL_LINES = {90, 91}


def problems(file: SystemFile, board: ZynqFile) -> Problems:
    yield from check_programs(file.partitions, PROGRAMS)
    yield from _check_board(file, board)
    yield from _check_kind(file)
    yield from _check_boot(file)
    yield from _check_os(file)
    yield from _check_schedule(file)
    yield from _check_devices(file, board)
    yield from _check_banks(file, board)
    yield from _check_names(file, board)
    yield from _check_capabilities(file, board)


def _changed(table: Table) -> list[str]:
    return list(table.model_dump(exclude_defaults=True))


def check_chip(board: ZynqFile) -> Problems:
    for name, (base, irqs) in _EXPECTED.items():
        if (board.devices[name].base, board.devices[name].irqs) != (base, irqs):
            yield "board", f"the firmware expects {name} where a Zynq has it, at {base:#010x}"
    if board.l2.ways != 8:
        yield "board", "the firmware expects an L2 of 8 ways"


def _check_board(file: SystemFile, board: ZynqFile) -> Problems:
    yield from check_chip(board)
    if file.hypervisor and file.hypervisor.lock_in_l2 and board.l2.size < 512 << 10:
        yield "hypervisor.lock_in_l2", "it needs a way of 64 KiB, and this board's are smaller"


def _check_boot(file: SystemFile) -> Problems:
    if file.boot and not file.hypervisor:
        yield "boot", "the FSBL loads a hypervisor, and this system has none"
    if file.boot and "fsbl" in file.partitions:
        yield "partitions.fsbl", "this name is taken by the firmware's own image"


def _check_kind(file: SystemFile) -> Problems:
    hypervisor = file.hypervisor
    if hypervisor is None and len(file.partitions) > 1:
        yield "partitions", "without a [hypervisor] there is room for one partition only"
    is_rtzvisor = hypervisor is not None and hypervisor.kind == "rtzvisor"
    for key in _changed(hypervisor) if hypervisor and is_rtzvisor else []:
        if key in _NOT_IN_RTZVISOR:
            yield f"hypervisor.{key}", "only urtzvisor has this"
    for name, partition in file.partitions.items():
        place = f"partitions.{name}"
        for key in _changed(partition):
            if hypervisor is None and key not in _OF_ANY_GUEST:
                yield f"{place}.{key}", "this needs a [hypervisor]"
            if is_rtzvisor and key in _NOT_IN_RTZVISOR | {"kind"}:
                yield f"{place}.{key}", "only urtzvisor has this"
            if not partition.is_guest and key in _OF_GUESTS_ONLY:
                yield f"{place}.{key}", "this is for guests, and not for tasks"
        if is_rtzvisor and partition.budget is None:
            yield place, "rtzvisor has no domain 0, so each guest needs a `budget`"


def _check_os(file: SystemFile) -> Problems:
    for name, partition in file.partitions.items():
        place, timer = f"partitions.{name}", partition.tick_timer
        if partition.os != "freertos" and partition.program in FREERTOS_PROGRAMS:
            yield f"{place}.program", 'it needs a guest with os = "freertos"'
        if partition.os == "freertos" and file.owner_of(timer) not in (None, name):
            yield f"{place}.os", f"FreeRTOS needs a tick, and {timer} belongs to another partition"


def _check_schedule(file: SystemFile) -> Problems:
    times = {f"partitions.{n}.budget": p.budget for n, p in file.partitions.items()}
    times |= {f"partitions.{n}.tick": p.tick for n, p in file.partitions.items()}
    if file.hypervisor:
        times["hypervisor.domain0"] = file.hypervisor.domain0 or None
        times["hypervisor.slice"] = file.hypervisor.slice
        if not file.hypervisor.domain0 and all(p.budget is None for p in file.partitions.values()):
            yield "hypervisor", "nothing would run: give a partition a `budget`, or set `domain0`"
    for place, time in times.items():
        if time is not None and not _SHORTEST <= time <= _LONGEST:
            yield place, "it must be from 10us to 1s"


def why_unavailable(device: str, board: ZynqFile, owners: dict[str, str]) -> str | None:
    devices = objects.devices(board)
    if device not in devices:
        cause = "cannot be given away" if device in board.devices else "is unknown"
        return f"{device!r} {cause}; {suggest(device, devices)}"
    return f"{device} already belongs to {owners[device]}" if device in owners else None


def _check_devices(file: SystemFile, board: ZynqFile) -> Problems:
    devices = objects.devices(board)
    owners: dict[str, str] = {}
    for name, partition in file.partitions.items():
        place = f"partitions.{name}.devices"
        irqs = []
        for wanted in partition.devices:
            if cause := why_unavailable(wanted, board, owners):
                yield place, cause
                continue
            device, owners[wanted] = devices[wanted], name
            if file.hypervisor and partition.is_guest and device.gate is None:
                yield place, f"{wanted} is always Secure, so only a task can have it"
            if not partition.is_guest and not device.suits_tasks:
                yield place, f"{wanted} shares a page with the GIC, so only a guest can have it"
            irqs += device.irqs
        if len(irqs) > _MAX_INTERRUPTS:
            yield place, f"they have {len(irqs)} interrupts; a partition can have {_MAX_INTERRUPTS}"
        if _VIRTUAL_LINES.intersection(irqs):
            yield place, "interrupts 90 and 91 are taken by the hypervisor's virtual lines"
        if partition.tick_timer == "global_timer" and "global_timer" not in partition.devices:
            yield f"partitions.{name}.tick_timer", "the global_timer is not among its `devices`"
    if file.hypervisor and file.hypervisor.timekeeping and VIRTUAL_TIMER in owners:
        yield "hypervisor.timekeeping", f"there is no virtual timer: {owners[VIRTUAL_TIMER]} has it"


def _check_banks(file: SystemFile, board: ZynqFile) -> Problems:
    banks, owners = board.memories.banks, dict[str, str]()
    guests = sum(partition.is_guest for partition in file.partitions.values())
    for name, partition in file.partitions.items():
        if (wanted := partition.bank) is None:
            continue
        place, bank = f"partitions.{name}.bank", banks.get(wanted.memory)
        if bank is None:
            hint = suggest(wanted.memory, banks) if banks else "it adds none"
            yield f"{place}.memory", f"the board file adds no bank {wanted.memory!r}; {hint}"
            continue
        if wanted.size > bank.size:
            yield f"{place}.size", f"{wanted.memory} has only {format_size(bank.size)}"
        if (ocm := partition.ocm) and wanted.data and ocm.data:
            yield f"{place}.data", "the data is already in the OCM"
        if ocm and (twice := sorted({*ocm.functions} & {*wanted.functions})):
            yield f"{place}.functions", f"{twice[0]} is already in the OCM"
        if file.hypervisor and bank.guard == "secure":
            yield f"{place}.memory", f"{wanted.memory} is always Secure, and a guest is not"
        elif bank.guard is None and guests > 1:
            yield f"{place}.memory", f"{wanted.memory} has no `guard` to keep the other guests out"
        elif bank.guard and owners.setdefault(bank.guard, name) != name:
            yield (
                f"{place}.memory",
                f"{bank.guard} opens as a whole, and {owners[bank.guard]} has it",
            )


def _check_names(file: SystemFile, board: ZynqFile) -> Problems:
    taken = dict.fromkeys([*objects.FIXED, objects.PRINTED], "one of the kernel's objects")
    for name, device in objects.devices(board).items():
        taken |= {name: "a device"} | dict.fromkeys(
            objects.interrupts(name, device), "an interrupt"
        )
    taken |= dict.fromkeys(objects.fpga_ports(file, board), "an FPGA port")
    named = [("hypervisor.locks", file.hypervisor.locks if file.hypervisor else [], "a lock")]
    for name, partition in file.partitions.items():
        for key in ("ports", "privileged_ports"):
            named.append((f"partitions.{name}.{key}", getattr(partition, key), f"a port of {name}"))
    for place, names, meaning in named:
        for name in names:
            if name in taken:
                yield place, f"{name} is already the name of {taken[name]}"
            taken[name] = meaning
    if len(list(objects.ports(file))) > _MAX_PORTS:
        yield "partitions", f"there is room for {_MAX_PORTS} ports, counting one for each prints_to"
    slices = 0
    for name, partition in file.partitions.items():
        slices += partition.slices
        if slices > SLICES:
            yield f"partitions.{name}.slices", f"that makes {slices}, and the OCM has {SLICES}"
    for name, partition in file.partitions.items():
        slices += partition.ocm_slices
        if slices > SLICES:
            yield (
                f"partitions.{name}.ocm.size",
                f"that makes {slices} slices of 4 KiB, and the OCM has {SLICES} to give",
            )


def _check_capabilities(file: SystemFile, board: ZynqFile) -> Problems:
    for name, partition in file.partitions.items():
        place = f"partitions.{name}"
        offered = objects.offered(file, board, name)
        for key, rights in partition.capabilities.items():
            if key not in offered:
                yield (
                    f"{place}.capabilities.{key}",
                    f"this is no port or lock, and no device or interrupt of {name}; "
                    f"{suggest(key, offered)}",
                )
                continue
            for right in rights:
                if right not in offered[key].possible:
                    yield (
                        f"{place}.capabilities.{key}",
                        f"{name} cannot have the right {right!r} here; "
                        f"{suggest(right, offered[key].possible)}",
                    )
        space = objects.space(file, board, name)
        if len(space) > _MAX_CAPABILITIES:
            yield f"{place}.capabilities", f"a partition can start with {_MAX_CAPABILITIES}"
        if partition.prints_to is not None:
            ports = [port.name for port in objects.ports(file) if port.owner != name]
            if partition.prints_to not in set(ports) - {objects.PRINTED}:
                yield (
                    f"{place}.prints_to",
                    f"no other partition has this port; {suggest(partition.prints_to, ports)}",
                )
            elif "send_receive_donate" not in space[partition.prints_to][1]:
                yield f"{place}.prints_to", "printing needs the right 'send_receive_donate'"
