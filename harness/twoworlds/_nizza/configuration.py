"""The generated sources: each image's macros, and the kernel's tables."""

from collections.abc import Iterable, Sequence

from twoworlds._firmware import Macros, braces
from twoworlds._nizza.checks import ETHERNET
from twoworlds._nizza.layout import Design
from twoworlds._nizza.system_file import CONSOLE, Partition, vmm_of
from twoworlds._system_file import cycles
from twoworlds._urtz import objects
from twoworlds._urtz.layout import SEGMENT

_PAGE = 0x1000
_FIRST_SHARED_IRQ = 32


def runtime_macros(design: Design, *, is_task: bool) -> Macros:
    """The same for many images, so that the runtime is compiled seldom."""
    return {
        "ON_NIZZA": 1,
        "IS_TASK": is_task,
        "IS_NATIVE": 0,
        "CORE_HZ": design.board.clocks.hertz()["cpu"],
        "UART_HZ": design.board.clocks.hertz()["uart"],
        "DDR_BYTES": f"{design.board.memories.ddr.size:#x}U",
    }


def partition_macros(design: Design, name: str) -> Macros:
    """Without its `defines`."""
    file, partition = design.file, design.file.partitions[name]
    memory = design.layout[name, "memory"]
    macros: dict[str, int | str] = {
        **runtime_macros(design, is_task=not partition.is_vm),
        "PARTITION_NAME": f'"{name}"',
        "MEMORY_BASE": f"{memory.address:#x}U",
        "MEMORY_BYTES": f"{memory.size:#x}U",
        "TICK_CYCLES": cycles(partition.tick, design.board.clocks.hertz()["cpu"]),
        "PRIORITY": partition.priority,
    }
    devices = objects.devices(design.board)
    for device in partition.devices:
        # Spelt as in the drivers' headers, some of which define them too.
        macros[f"{device.upper()}_BASE"] = f"0x{devices[device].address:08X}U"
        for line, irq in objects.interrupts(device, devices[device]).items():
            macros[line.upper()] = f"{irq}U"
    if not partition.is_vm:
        macros |= {f"ID_{other.upper()}": file.number_of(other) for other in file.partitions}
    for part in ("dma", "channel"):
        if region := design.layout.get((name, part)):
            macros[f"{part.upper()}_BASE"] = f"{region.address:#x}U"
    if client := file.client_of(name):
        macros["CLIENT"] = file.number_of(client)
    return macros


def console_macros(design: Design) -> Macros:
    uart = design.board.devices[design.board.console]
    return dict(runtime_macros(design, is_task=True)) | {
        "CONSOLE_BASE": f"{uart.base:#x}U",
        "CONSOLE_IRQ": uart.irqs[0],
        "READER": next(map(design.file.number_of, design.file.vms), 0),
    }


def vmm_macros(design: Design, name: str, entry: int, device_tree: int) -> Macros:
    vm, memory = design.file.partitions[name], design.layout[name, "memory"]
    return dict(runtime_macros(design, is_task=True)) | {
        "MEASURE": design.file.hypervisor.measure,
        "GUEST_NAME": f'"{name}"',
        "GUEST_BASE": f"{memory.address:#x}U",
        "GUEST_BYTES": f"{memory.size:#x}U",
        "GUEST_ENTRY": f"{entry:#x}U",
        "DEVICE_TREE": f"{device_tree:#x}U",
        "INJECTS_FAULTS": vm.on_fault == "inject",
        "DISK_BYTES": vm.disk,
        "SCREEN_WIDTH": vm.screen.width if vm.screen else 0,
        "SCREEN_HEIGHT": vm.screen.height if vm.screen else 0,
        "CHANNEL_BASE": design.layout[vm.network, "channel"].address if vm.network else 0,
        "NETWORK_DRIVER": design.file.number_of(vm.network) if vm.network else 0,
    }


def tables_source(design: Design, images: Sequence[str]) -> str:
    """`images` is the order of the fault records."""
    file, kernel = design.file, design.layout["hypervisor", "kernel"]
    console = Partition(
        kind="task", priority=file.hypervisor.console_priority, devices=[design.board.console]
    )
    partitions = {CONSOLE: console, **file.partitions}
    tasks, threads = [], len(partitions)
    for name, partition in partitions.items():
        fields = _task(design, name, partition, images) | _rights(partitions, name)
        fields |= {"first_spare_thread": threads, "spare_threads": partition.threads - 1}
        tasks.append(_fields(fields))
        threads += partition.threads - 1
    secure = {d for p in file.partitions.values() if not p.is_vm for d in p.devices}
    links = {str(gem): peer.megabits for gem, peer in design.board.peers.items() if peer.present}
    config: Macros = {
        "tasks": _array("task", tasks),
        "task_count": len(tasks),
        "thread_count": threads,
        "slice": cycles(file.hypervisor.slice, design.board.clocks.hertz()["cpu"] // 2),
        "secure_ethernet": _bits(n for n, gem in enumerate(ETHERNET) if gem in secure),
        "megabits": braces(links.get(gem, 0) for gem in ETHERNET),
        "kernel": kernel.address,
        "kernel_end": kernel.end,
    }
    return (
        '/* Generated from the system file. */\n#include "config.h"\n\n'
        f"const struct config config = {_fields(config)};\n"
        f"struct fault_record partition_faults[{len(images)}];\n"
    )


def _task(
    design: Design, name: str, partition: Partition, images: Sequence[str]
) -> dict[str, int | str]:
    task = vmm_of(name) if partition.is_vm else name
    devices = [objects.devices(design.board)[device] for device in partition.devices]
    regions = [region for (owner, _), region in design.layout.items() if owner == task]
    regions += [design.layout[partition.network, "channel"]] if partition.network else []
    mappings = [
        (r.address, r.size, "MAP_UNCACHED" if r.part == "dma" else "MAP_MEMORY") for r in regions
    ]
    vm: int | str = 0
    if partition.is_vm:
        guest = design.layout[name, "memory"]
        mappings.append((guest.address, guest.size, "MAP_GUEST"))
        gates = [braces(device.gate) for device in devices if device.gate]
        vm = "&(const struct vm_config)" + _fields(
            {
                "segments": _bits(range(guest.address // SEGMENT, guest.end // SEGMENT)),
                "gates": _array("gate", gates),
                "gate_count": len(gates),
                "record": images.index(name),
            }
        )
    else:
        mappings += [(device.address, _PAGE, "MAP_DEVICE") for device in devices]
    irqs = _bits(irq for device in devices for irq in device.irqs if irq >= _FIRST_SHARED_IRQ)
    return {
        "base": design.layout[task, "memory"].address,
        "size": design.layout[task, "memory"].size,
        "priority": partition.priority,
        "interrupts": braces(irqs >> shift & 0xFFFF_FFFF for shift in (0, 32, 64)),
        "mappings": _array("mapping", [braces(mapping) for mapping in mappings]),
        "mapping_count": len(mappings),
        "vm": vm,
        "record": images.index(task),
    }


def _rights(partitions: dict[str, Partition], name: str) -> dict[str, int | str]:
    """A task can reply to, and notify, those that it can call and those that can call it."""

    def callees(caller: str) -> set[str]:
        return {caller, CONSOLE, *partitions[caller].calls}

    def linked(one: str, other: str) -> bool:
        return other in callees(one) or partitions[one].network == other

    numbered = list(enumerate(partitions))
    return {
        "callees": _bits(n for n, other in numbered if other in callees(name)),
        "peers": _bits(n for n, other in numbered if linked(name, other) or linked(other, name)),
    }


def _bits(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in set(numbers))


def _array(struct: str, rows: list[str]) -> str:
    return f"(const struct {struct}[])\n{braces(rows)}" if rows else "0"


def _fields(fields: Macros) -> str:
    return braces(f".{key} = {v if isinstance(v, str) else hex(v)}" for key, v in fields.items())
