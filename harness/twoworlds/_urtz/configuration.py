"""The generated sources: each image's macros, and the hypervisor's tables."""

from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path

from twoworlds._firmware import Macros, braces
from twoworlds._system_file import cycles
from twoworlds._urtz import objects
from twoworlds._urtz.layout import Design
from twoworlds._urtz.system_file import VIRTUAL_TIMER, Hypervisor

_NOTICE = "/* Generated from the system file. */\n"
_IMAGE_ALIGNMENT = 32


def partition_macros(design: Design, name: str) -> Macros:
    file, board = design.file, design.board
    partition = file.partitions[name]
    hertz = board.clocks.hertz()
    macros: dict[str, int | str] = {
        "PARTITION_NAME": f'"{name}"',
        "IS_TASK": not partition.is_guest,
        "IS_NATIVE": file.hypervisor is None,
        "MEMORY_BASE": f"{design.base(name):#x}U",
        "MEMORY_BYTES": f"{design.layout[name, 'memory'].size:#x}U",
        "DDR_BYTES": f"{board.memories.ddr.size:#x}U",
        "CORE_HZ": hertz["cpu"],
        "UART_HZ": hertz["uart"],
        "TICK_CYCLES": cycles(partition.tick, hertz["cpu"]),
    }
    if partition.ocm:
        macros["USES_OCM"] = 1
    if partition.bank:
        macros["USES_BANK"] = 1
    devices = objects.devices(board)
    owned = list(partition.devices)
    if partition.is_guest and not file.owner_of(VIRTUAL_TIMER):
        owned.append(VIRTUAL_TIMER)
    for device in owned:
        macros[f"{device.upper()}_BASE"] = f"{devices[device].address:#x}U"
        macros |= {k.upper(): irq for k, irq in objects.interrupts(device, devices[device]).items()}
    if partition.is_guest and partition.tick_timer in owned:
        macros[f"TICK_ON_{partition.tick_timer.upper()}"] = 1
        macros["TICK_IRQ"] = f"{partition.tick_timer.upper()}_IRQ"
    uart = next((uart for uart in (board.console, "uart0", "uart1") if uart in owned), None)
    if uart:
        macros["CONSOLE_BASE"] = f"{uart.upper()}_BASE"
    if file.hypervisor:
        space = objects.space(file, board, name)
        macros |= {f"CAP_{key.upper()}": slot for slot, key in enumerate(space)}
        macros |= {f"ID_{other.upper()}": number for number, other in enumerate(file.partitions)}
    if partition.prints_to:
        macros["CONSOLE_PORT"] = f"CAP_{partition.prints_to.upper()}"
    return macros | partition.defines


def hypervisor_macros(design: Design, hypervisor: Hypervisor) -> Macros:
    """Few, so that most changes to a system recompile only its tables."""
    return {
        "MAX_PARTITIONS": len(design.file.partitions),
        "MAX_PORTS": max(1, len(list(objects.ports(design.file)))),
        "MAX_LOCKS": max(1, len(hypervisor.locks)),
        "MEASURE": hypervisor.measure,
    }


def images_source(binaries: Mapping[str, Path]) -> str:
    lines = (f'.balign {_IMAGE_ALIGNMENT}\n.incbin "{path}"\n' for path in binaries.values())
    return f'{_NOTICE}.section .images, "a"\n{"".join(lines)}'


def tables_source(design: Design, hypervisor: Hypervisor, binaries: Mapping[str, Path]) -> str:
    file, board = design.file, design.board
    tick_hertz = board.clocks.hertz()["cpu"] // 2
    budgets = [hypervisor.domain0, *(p.budget for p in file.partitions.values() if p.budget)]
    ids = {name: number for number, name in enumerate(file.partitions)}

    tables = _Tables()
    partitions = _partitions(design, binaries, tables)
    ports = [braces([ids[port.owner], _flag(port.privileged)]) for port in objects.ports(file)]
    known = objects.kernel_devices(file, board).values()
    devices = [braces([device.address, *(device.gate or (0, 0))]) for device in known]
    config: Macros = {
        "partitions": tables.add("PartitionConfig", "partitions", partitions),
        "budgets": tables.add("Ticks", "budgets", [str(cycles(b, tick_hertz)) for b in budgets]),
        "time_slice": cycles(hypervisor.slice, tick_hertz),
        "ports": tables.add("PortConfig", "ports", ports),
        "devices": tables.add("DeviceConfig", "devices", devices),
    }
    ways = 7 if hypervisor.lock_in_l2 else 8
    if hypervisor.cache_policy == "confined":
        ways = hypervisor.confined_ways
    options: Macros = {
        "cache_policy": f"CachePolicy::{hypervisor.cache_policy}",
        "l2_ways": (1 << ways) - 1,
        "lock_in_l2": _flag(hypervisor.lock_in_l2),
        "force_switch": _flag(hypervisor.force_switch),
        "cached_arguments": _flag(hypervisor.cached_arguments),
        "timekeeping": f"Timekeeping::{file.timekeeping()}",
    }
    return (
        f'{_NOTICE}#include "platform/options.h"\n\nnamespace urtz {{\n{tables.text}'
        f"const Config configuration = {_fields(config)};\n"
        f"const Options options = {_fields(options)};\n}}\n"
    )


class _Tables:
    text = ""

    def add(self, type_name: str, name: str, rows: list[str]) -> str:
        """Returns a List of the rows."""
        if not rows:
            return "{nullptr, 0}"
        body = "".join(f"    {row},\n" for row in rows)
        self.text += f"static const {type_name} {name}_table[] = {{\n{body}}};\n"
        return braces([f"{name}_table", len(rows)])


def _flag(value: bool) -> str:
    return str(value).lower()


def _fields(fields: Macros) -> str:
    return braces(f".{key} = {v if isinstance(v, str) else hex(v)}" for key, v in fields.items())


def _rights(rights: Iterable[str]) -> str:
    return " | ".join(f"URTZ_RIGHT(URTZ_{right.upper()})" for right in rights) or "0"


def _partitions(design: Design, binaries: Mapping[str, Path], tables: _Tables) -> list[str]:
    rows, domains, slices = [], count(1), 0
    image = design.layout["hypervisor", "images"].address
    for name, partition in design.file.partitions.items():
        space = objects.space(design.file, design.board, name)
        named = [
            braces([f'"{key}"', f"Object::{capability.kind}", capability.index, _rights(rights)])
            for key, (capability, rights) in space.items()
            if key not in objects.FIXED
        ]
        memory, length = design.layout[name, "memory"], binaries[name].stat().st_size
        fields: Macros = {
            "is_guest": _flag(partition.is_guest),
            "restarts": _flag(partition.on_fault == "restart"),
            "priority": partition.priority,
            "interrupt_limit": partition.interrupt_limit,
            "domain": next(domains) if partition.budget else 0,
            "own_slices": design.own_slices(name),
            "base": design.base(name),
            "physical": memory.address,
            "size": memory.size,
            "image": image,
            "image_size": length,
            "slices": (1 << partition.slices) - 1 << slices,
            "fixed_rights": braces(_rights(space[key][1]) for key in objects.FIXED),
            "capabilities": tables.add("NamedCapability", f"{name}_capabilities", named),
        }
        rows.append(_fields(fields))
        image += length + -length % _IMAGE_ALIGNMENT
        slices += partition.slices
    return rows
