"""Drives the partitions of puppets.toml, which all run puppet.c."""

import functools
import re
import struct
from pathlib import Path
from types import SimpleNamespace

import twoworlds
from twoworlds._urtz.configuration import partition_macros

HERE = Path(__file__).parent
CYCLE = 1400  # microseconds
MEGABYTE = 1 << 20
_HYPERCALLS = (HERE.parents[1] / "hypervisor" / "urtzvisor" / "hypercalls.h").read_text()


def _enumeration(source, name):
    body = re.search(rf"enum {name} {{(.*?)}}", source, re.DOTALL)[1]
    words = re.findall(r"\b[A-Z_]{3,}\b", re.sub(r"/\*.*?\*/", "", body))
    return {word.removeprefix("URTZ_").lower(): number for number, word in enumerate(words)}


OPERATIONS = _enumeration(_HYPERCALLS, "urtz_operation")
COMMANDS = _enumeration((HERE / "puppet.c").read_text(), "command")
# Every numeric macro: URTZ.DENIED, URTZ.SOFTWARE_IRQ, ...
URTZ = SimpleNamespace(
    **{
        name: int(value, 0)
        for name, value in re.findall(r"#define URTZ_(\w+) \(?(-?\d\w*?)U?\b", _HYPERCALLS)
    }
)


def rights(*names):
    return sum(1 << (30 if name == "write" else OPERATIONS[name]) for name in names)


class Puppet:
    def __init__(self, machine, system, name):
        self.machine, self.name = machine, name
        self.macros = partition_macros(system._design, name)
        self.base = system._design.base(name)
        self.physical = system._layout[name, "memory"].address
        self.mailbox = machine.address_of("mailbox", name)
        self.buffer = machine.address_of("buffer", name) - self.physical + self.base

    def __getitem__(self, variable):
        return int.from_bytes(self.machine.variable(variable, self.name), "little")

    def slot(self, capability):
        return (
            self.macros[f"CAP_{capability.upper()}"] if isinstance(capability, str) else capability
        )

    def start(self, command, *arguments):
        words = [1, COMMANDS[command], *(value & 0xFFFF_FFFF for value in arguments)]
        self.machine.write(self.mailbox, struct.pack("<9I", *words, *[0] * (9 - len(words))))

    @property
    def busy(self):
        return self.machine.read(self.mailbox, 1) != b"\0"

    @property
    def faults(self):
        return twoworlds.partition_faults(self.machine).loc[self.name]

    def finish(self):
        """r0. The other results are then in `capability`, `sender` and `kind`."""
        for _ in range(4 * CYCLE // 100):
            if not self.busy:
                break
            self.machine.run("100us")
        assert not self.busy, f"{self.name} does not answer: {dict(self.faults)}"
        results = struct.unpack("<4i", self.machine.read(self.mailbox + 36, 16))
        result, self.capability, self.sender, self.kind = results
        return result

    def do(self, command, *arguments):
        self.start(command, *arguments)
        return self.finish()

    def start_call(self, capability, operation, *arguments):
        self.start("call", self.slot(capability), OPERATIONS[operation], *map(self.slot, arguments))

    def call(self, capability, operation, *arguments):
        """Names of capabilities stand for their slots."""
        self.start_call(capability, operation, *arguments)
        return self.finish()

    def put(self, content):
        self.machine.write(self.buffer - self.base + self.physical, content)
        return self.buffer, len(content)

    def get(self, length):
        return self.machine.read(self.buffer - self.base + self.physical, length)

    def grant(self, capability, other, *names):
        """Returns the recipient's slot."""
        assert self.call(capability, "grant", rights(*names), f"to_{other.name}") > 0
        assert other.call(f"to_{other.name}", "receive", 0, 0) == 0
        return other.capability

    def map(self, capability):
        assert self.call(capability, "map") == 0
        return self.capability & 0xFFFF_FFFF

    def fault_on(self, command, *arguments):
        """Returns the fault, which there must be."""
        before = self.faults["faults"]
        self.start(command, *arguments)
        self.machine.run(f"{2 * CYCLE}us")
        assert self.faults["faults"] == before + 1
        return self.faults["fault"]

    def is_running(self):
        before = self["polls"]
        self.machine.run(f"{CYCLE}us")
        return self["polls"] != before


@functools.cache
def _system(settings):
    return twoworlds.load_system(HERE / "puppets.toml", dict(settings))


class Rig:
    """Keywords are keys of the [hypervisor] table."""

    def __init__(self, system=None, **hypervisor):
        system = system or _system(tuple((f"hypervisor.{k}", v) for k, v in hypervisor.items()))
        self.machine = twoworlds.Machine.from_system(system)
        self.puppets = [Puppet(self.machine, system, name) for name in system._file.partitions]
        self.alice, self.bob, self.server, self.helper = self.puppets
        while not all(puppet["polls"] for puppet in self.puppets):
            assert self.machine.time < 0.05, twoworlds.partition_faults(self.machine)
            self.run()

    def run(self, cycles=1):
        self.machine.run(f"{cycles * CYCLE}us")
