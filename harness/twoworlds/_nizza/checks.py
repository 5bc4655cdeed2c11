"""What is wrong between keys of Nizza's system file that are each right alone."""

from pathlib import Path

from twoworlds._board_zynq7000 import ZynqFile
from twoworlds._document import Problems
from twoworlds._errors import suggest
from twoworlds._nizza.system_file import CONSOLE, MAX_THREADS, PROGRAMS, SystemFile, vmm_of
from twoworlds._system_file import check_programs
from twoworlds._units import PICOSECONDS
from twoworlds._urtz import objects
from twoworlds._urtz.checks import check_chip, why_unavailable

ETHERNET = ("gem0", "gem1")
_BUS_MASTERS = (*ETHERNET, "usb0", "usb1", "sdio0", "sdio1")
_VIRTUAL_IRQ = 91
_ONLY_FOR = {
    "task": ("threads", "calls"),
    "vm": (
        "base",
        "linux",
        "kernel",
        "device_tree",
        "initramfs",
        "disk",
        "screen",
        "network",
        "on_fault",
    ),
}
_PROGRAMS_OF = {"task": ("ethernet", "realtime"), "vm": ("hello", "lateness", "requests")}
_MICROSECOND = PICOSECONDS // 10**6


def problems(file: SystemFile, board: ZynqFile) -> Problems:
    yield from check_chip(board)
    yield from _check_kinds(file)
    yield from _check_programs(file)
    yield from _check_names(file)
    yield from _check_schedule(file)
    yield from _check_devices(file, board)
    yield from _check_links(file)


def check_linux_programs(file: SystemFile, folder: Path) -> Problems:
    for name, vm in file.vms.items():
        for source in vm.linux.programs if vm.linux else ():
            if not (folder / source).is_file():
                yield f"partitions.{name}.linux.programs", f"there is no file {source}"
            elif not source.endswith(".c"):
                yield f"partitions.{name}.linux.programs", f"the name of {source} must end in .c"


def _check_kinds(file: SystemFile) -> Problems:
    for name, partition in file.partitions.items():
        other = "task" if partition.is_vm else "vm"
        for key in partition.model_dump(exclude_defaults=True):
            if key in _ONLY_FOR[other]:
                yield f"partitions.{name}.{key}", f'this needs kind = "{other}"'
        if partition.program in _PROGRAMS_OF[other]:
            yield f"partitions.{name}.program", f'it needs kind = "{other}"'


def _check_programs(file: SystemFile) -> Problems:
    compiled = {name: p for name, p in file.partitions.items() if not p.is_prebuilt}
    for name, partition in file.partitions.items():
        place = f"partitions.{name}"
        if partition.is_prebuilt and (partition.program or partition.sources):
            yield place, "a prebuilt guest has no `program` and no `sources`"
        if partition.linux and partition.placed:
            yield f"{place}.{next(iter(partition.placed))}", "`linux` brings its own"
        if partition.placed and not partition.kernel:
            yield f"{place}.{next(iter(partition.placed))}", "this needs a `kernel`"
        if partition.program == "realtime" and "ttc0" not in partition.devices:
            yield f"{place}.program", "it needs ttc0 among its `devices`"
        if partition.program == "ethernet" and "gem0" not in partition.devices:
            yield f"{place}.program", "it needs gem0 among its `devices`"
        if partition.program == "ethernet" and not file.client_of(name):
            yield f"{place}.program", f'it needs a VM with network = "{name}"'
    yield from check_programs(compiled, PROGRAMS)


def _check_names(file: SystemFile) -> Problems:
    for name in file.partitions.keys() & {"hypervisor", CONSOLE, *map(vmm_of, file.vms)}:
        yield f"partitions.{name}", "this name is taken by the firmware's own image"


def _check_schedule(file: SystemFile) -> Problems:
    if not 1000 * _MICROSECOND <= file.hypervisor.slice <= PICOSECONDS:
        yield "hypervisor.slice", "it must be from 1ms, in which the VM can change, to 1s"
    for name, partition in file.partitions.items():
        if not 50 * _MICROSECOND <= partition.tick <= PICOSECONDS:
            yield f"partitions.{name}.tick", "it must be from 50us to 1s"
    if (threads := 1 + sum(p.threads for p in file.partitions.values())) > MAX_THREADS:
        yield "partitions", f"with the console they have {threads} threads, of {MAX_THREADS}"


def _check_devices(file: SystemFile, board: ZynqFile) -> Problems:
    devices = objects.devices(board)
    owners: dict[str, str] = {board.console: "the console's driver"}
    if board.console not in devices:
        yield "board", f"the console's driver cannot reach {board.console} where the board has it"
    lines: dict[int, str] = dict.fromkeys(board.devices[board.console].irqs, board.console)
    lines[_VIRTUAL_IRQ] = "the VMs' own IRQ"
    for name, partition in file.partitions.items():
        place = f"partitions.{name}.devices"
        for wanted in partition.devices:
            if cause := why_unavailable(wanted, board, owners):
                yield place, cause
                continue
            device, owners[wanted] = devices[wanted], name
            for irq in device.irqs:
                if lines.setdefault(irq, wanted) != wanted:
                    yield place, f"{wanted} shares interrupt {irq} with {lines[irq]}"
            if partition.is_vm and device.gate is None:
                yield place, f"{wanted} is always Secure, so only a task can have it"
            if not partition.is_vm and not device.suits_tasks:
                yield place, f"{wanted} shares a page with the GIC, so only a VM can have it"
            if partition.is_vm and wanted in _BUS_MASTERS and len(file.vms) > 1:
                yield place, f"{wanted}'s DMA would reach the other VM while that one runs"


def _check_links(file: SystemFile) -> Problems:
    tasks = [name for name in file.partitions if name not in file.vms]
    for name, partition in file.partitions.items():
        place, driver = f"partitions.{name}", partition.network
        for key, wanted in (("calls", partition.calls), ("network", [driver] if driver else [])):
            for task in wanted:
                if task not in tasks:
                    hint = suggest(task, tasks) if tasks else "the system has none"
                    yield f"{place}.{key}", f"there is no task {task!r}; {hint}"
        if driver and (client := file.client_of(driver)) != name:
            yield f"{place}.network", f"{driver} already serves {client}"
