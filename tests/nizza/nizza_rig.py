"""Drives the puppets of vms.toml and tasks.toml."""

import functools
import re
import struct
from pathlib import Path
from types import SimpleNamespace

import twoworlds
from twoworlds._symbols import Symbols

HERE = Path(__file__).parent
MEGABYTE = 1 << 20
SECRET = b"\xa5SECRET\x5a" * 8
_INCLUDE = HERE.parents[1] / "hypervisor" / "nizza" / "include"

ABI = SimpleNamespace(
    **{
        name: int(value, 0)
        for name, value in re.findall(
            r"#define NIZZA_(\w+) (\w+)U\b", (_INCLUDE / "nizza_abi.h").read_text()
        )
    }
)
# Settings that leave alice alone in the normal world, with the Ethernet controller.
DIRECT = (
    ("partitions.bob", None),
    ("partitions.ethernet", None),
    ("partitions.alice.network", None),
    ("partitions.alice.on_fault", "halt"),
    ("partitions.alice.devices", ("uart0", "gem0")),
)


class Image:
    def __init__(self, rig, name):
        self.rig, self.machine, self.name = rig, rig.machine, name
        self.base = rig.system._layout[name, "memory"].address
        self.end = rig.system._layout[name, "memory"].end

    def address(self, symbol):
        return self.rig.find(symbol, self.name).physical

    def bytes(self, symbol):
        return self.machine.read(self.address(symbol), self.rig.find(symbol, self.name).symbol.size)

    def words(self, symbol):
        return [word for (word,) in struct.iter_unpack("<I", self.bytes(symbol))]

    def __getitem__(self, symbol):
        return self.words(symbol)[0]


class Puppet(Image):
    @property
    def scratch(self):
        """Memory that its program does not use."""
        return (
            self.end - MEGABYTE // 2 if self.end - self.base < 16 << 20 else self.base + (16 << 20)
        )

    @property
    def busy(self):
        return self["mailbox"] != 0

    @property
    def results(self):
        return self.words("mailbox")[7:]

    def start(self, command, *given):
        words = [self.address(command), *(value & 0xFFFF_FFFF for value in given)]
        self.machine.write(self.address("mailbox"), struct.pack("<13I", *(words + [0] * 13)[:13]))

    def finish(self):
        self.rig.wait(lambda: not self.busy)
        return self.results

    def do(self, command, *given):
        self.start(command, *given)
        return self.finish()

    def is_running(self):
        before = self["polls"]
        self.machine.run("3500us")
        return self["polls"] != before

    def read(self, register):
        status, value, *_ = self.do("request", ABI.READ, register)
        assert status == ABI.OK
        return value

    def write(self, register, value=0):
        return self.do("request", ABI.WRITE, register, value)[0]

    def is_refused(self, command, *given):
        before = self["faults"]
        self.do(command, *given)
        self.machine.run("20us")  # the abort of a store comes late
        return self["faults"] == before + 1


class Ring:
    """In a guest's memory."""

    def __init__(self, guest, register, address):
        self.machine, self.address, self.offered = guest.machine, address, 0
        assert guest.write(register, address) == ABI.OK

    def _slot(self, n):
        return self.address + 8 + 16 * (n % ABI.RING_SLOTS)

    def offer(self, address, length, sector=0):
        self.machine.write(self._slot(self.offered), struct.pack("<4I", address, length, sector, 7))
        self.offered += 1
        self.machine.write(self.address, struct.pack("<I", self.offered))

    @property
    def finished(self):
        return struct.unpack("<I", self.machine.read(self.address + 4, 4))[0]

    def outcome(self, n):
        """A slot's status and length."""
        _, length, _, status = struct.unpack("<4I", self.machine.read(self._slot(n), 16))
        return status, length


@functools.cache
def _built(file, settings):
    lists = {key: list(value) if isinstance(value, tuple) else value for key, value in settings}
    system = twoworlds.load_system(HERE / file, lists)
    firmware = twoworlds.build(system)
    symbols = Symbols(firmware.elf_files)
    return system, firmware, symbols, functools.cache(symbols.find)


class Rig:
    """Each image is an attribute."""

    def __init__(self, file="vms.toml", settings=()):
        self.system, firmware, symbols, self.find = _built(file, settings)
        self.machine = twoworlds.Machine._from_firmware(firmware, self.system.board)
        self.machine._symbols = symbols  # reading them takes longer than most tests
        partitions = self.system._file.partitions
        names = [n for n, p in partitions.items() if p.sources in (["guest.c"], ["task.c"])]
        for name in firmware.elf_files.keys() - {"hypervisor"}:
            setattr(self, name, (Puppet if name in names else Image)(self, name))
        self.wait(lambda: all(getattr(self, name)["polls"] for name in names), 30)

    def wait(self, condition, milliseconds=10):
        for _ in range(milliseconds * 20):
            if condition():
                return
            self.machine.run("50us")
        raise AssertionError(f"it does not happen:\n{self.faults}\n{self.machine.console[-200:]}")

    @property
    def faults(self):
        return twoworlds.partition_faults(self.machine)

    def hide_secrets(self, *but):
        """In the kernel and in each other image's memory. Returns where."""
        places = [
            region.end - MEGABYTE // 4 if region.secure else region.address + (20 << 20)
            for region in self.system._layout.values()
            if region.owner not in but
        ]
        for address in places:
            self.machine.write(address, SECRET)
        return places
