"""Systems of guests/puppet.c, whose functions and variables a test reaches by name."""

import contextlib
import functools
import json
import struct
from collections.abc import Iterator
from pathlib import Path

from elftools.elf.elffile import ELFFile

import twoworlds

Symbols = dict[str, tuple[int, int]]  # address and size

GUESTS = Path(__file__).parent / "guests"
SECURE_ALIAS = 0x1000_0000
HERTZ = 50_000_000
TICK = 5000  # the S-VM's, in cycles
SLICE = 10_000
HARD_FAULT = 3
SLICE_INTERRUPT = 20
SEND, RECEIVE, STATUS, YIELD = range(4)
INVALID, DENIED, WOULD_BLOCK = -1, -2, -3

SOFTWARE_IRQ = {"s_vm": 80, "guest": 81, "other": 82}
MESSAGE_IRQ = {"s_vm": 84, "guest": 85, "other": 86}
ISER, ICER, ISPR, IABR, ITNS, IPR = (0xE000_E100 + 0x80 * n for n in (0, 1, 2, 4, 5, 6))
VTOR, AIRCR, SHPR3, SHCSR, STIR = 0xE000_ED08, 0xE000_ED0C, 0xE000_ED20, 0xE000_ED24, 0xE000_EF00
TIMER0, TIMER1 = 0x5000_0000, 0x5000_1000


def _puppet(name: str, bank: int, **keys: object) -> dict[str, object]:
    secure = name == "s_vm"
    sources = ["puppet.c", "registers.c"] + ([] if secure else ["misbehaviour.c"])
    return {
        "world": "secure" if secure else "non-secure",
        "os": "bare-metal",
        "sources": [str(GUESTS / source) for source in sources],
        "tick": "100us",
        "code": {"memory": "esram", "size": "16KiB"},
        "data": {"memory": f"isram{bank}", "size": "16KiB"},
        "software_interrupt": SOFTWARE_IRQ[name],
        "message_interrupt": MESSAGE_IRQ[name],
        **keys,
    }


_S_VM = _puppet("s_vm", 0, devices=["timer0", "timer1"], sends_to=["guest"])
_OTHER = _puppet("other", 2, devices=["uart0"], sends_to=["guest"])
_PARTITIONS = {
    "single": {"s_vm": _S_VM, "guest": _puppet("guest", 1, sends_to=["s_vm"])},
    "amp": {"s_vm": _S_VM, "guest": _puppet("guest", 3, sends_to=["s_vm"], core=1)},
    "shared": {
        "s_vm": _S_VM | {"devices": ["timer0"]},
        "guest": _puppet("guest", 1, devices=["uart1"], sends_to=["s_vm", "other"]),
        "other": _OTHER,
    },
    "no-s-vm": {"guest": _puppet("guest", 1, sends_to=["other"]), "other": _OTHER},
}


def rtos(name: str, *, callers: bool = False) -> dict[str, object]:
    """The settings that make a partition run guests/rtos_tasks.c instead."""
    return {
        f"partitions.{name}.os": "freertos",
        f"partitions.{name}.sources": [str(GUESTS / "rtos_tasks.c")],
        f"partitions.{name}.defines": {"CALLERS": int(callers)},
    }


def _symbols(path: Path) -> Symbols:
    with path.open("rb") as file:
        table = ELFFile(file).get_section_by_name(".symtab")
        return {
            symbol.name: (symbol["st_value"], symbol["st_size"]) for symbol in table.iter_symbols()
        }


@functools.cache
def _build(settings: str) -> tuple[twoworlds.System, Path, dict[str, Symbols]]:
    system = twoworlds.load_system("tzm-multi", json.loads(settings))
    firmware = twoworlds.build(system)
    return system, firmware.flash, {n: _symbols(path) for n, path in firmware.elf_files.items()}


class Image:
    """A partition, or the hypervisor. Indexing reaches its 32-bit variables."""

    def __init__(self, rig: "Rig", symbols: Symbols, number: int | None) -> None:
        self.rig, self.id = rig, number
        self.symbols = {name: address for name, (address, _) in symbols.items()}
        self.sizes = {name: size for name, (_, size) in symbols.items()}

    def __getitem__(self, name: str) -> int:
        return self.rig.word(self.symbols[name])

    def __setitem__(self, name: str, value: int | str) -> None:
        self.rig.machine.write(self.symbols[name], self._words(value))

    def start(self, function: str, *arguments: int | str) -> None:
        """A string among the arguments stands for the address of that symbol."""
        assert not self.calling
        self.rig.machine.write(self.symbols["order"], self._words(function, *arguments))

    @property
    def calling(self) -> bool:
        return self["order"] != 0

    def call(self, function: str, *arguments: int | str) -> int:
        self.start(function, *arguments)
        self.rig.run_until(lambda: not self.calling)
        return self.rig.word(self.symbols["order"] + 20)

    def hypercall(self, *arguments: int | str) -> int:
        result = self.call("hypercall", *arguments)
        return result - (result >> 31 << 32)

    def _words(self, *values: int | str) -> bytes:
        numbers = (self.symbols[v] if isinstance(v, str) else v % 2**32 for v in values)
        return struct.pack(f"<{len(values)}I", *numbers)


class Rig:
    """A booted system. Its partitions are `s_vm`, `guest` and `other`, where it has them."""

    def __init__(self, configuration: str, settings: dict[str, object] | None = None) -> None:
        partitions = _PARTITIONS[configuration]
        everything = {"hypervisor.slice": "200us", "partitions": partitions, **(settings or {})}
        system, flash, symbols = _build(json.dumps(everything))
        self.machine = twoworlds.Machine(system.board, [flash])
        self.hypervisor = Image(self, symbols["hypervisor"], None)
        self.vms = {name: Image(self, symbols[name], n) for n, name in enumerate(partitions)}
        self.s_vm, self.guest, self.other = map(self.vms.get, ("s_vm", "guest", "other"))
        for vm in self.vms.values():
            self.run_until(lambda vm=vm: vm["rounds" if "rounds" in vm.symbols else "wakes"])

    def word(self, address: int) -> int:
        return int.from_bytes(self.machine.read(address, 4), "little")

    @property
    def cycles(self) -> int:
        return round(self.machine.time * HERTZ)

    def run(self, cycles: int) -> None:
        assert self.machine.run(f"{cycles * 20}ns") == "time", self.machine.events[-1]

    def run_until(self, condition) -> None:
        for _ in range(1000):
            if condition():
                return
            self.run(TICK)
        raise AssertionError(f"timed out; the last events were {self.machine.events[-3:]}")

    def status(self, vm: Image) -> int:
        return (self.s_vm or self.other).hypercall(STATUS, vm.id)

    def start_timer(self, base: int, period: int, priority: int) -> None:
        self.s_vm.call("listen", 3 + (base - TIMER0) // 0x1000, priority)
        self.s_vm.call("poke", base + 8, period - 1)
        self.s_vm.call("poke", base, 9)

    @contextlib.contextmanager
    def every_tick_kept(self, latency: int, period: int = TICK) -> Iterator[None]:
        """Asserts that the S-VM gets each tick meanwhile, no more than `latency` cycles late."""
        self.s_vm["worst_latency"] = 0
        ticks, start = self.s_vm["ticks"], self.cycles
        yield
        self.run(5 * period)
        assert abs(self.s_vm["ticks"] - ticks - (self.cycles - start) / period) <= 1
        assert 0 < self.s_vm["worst_latency"] <= latency
        assert self.s_vm["handled_in_wrong_world"] == self.s_vm["handlers_left_active"] == 0
