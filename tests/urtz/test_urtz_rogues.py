"""A guest and a task act at random, and their neighbours lose neither data nor time."""

import functools
import random
import struct

import pytest
from urtz_rig import HERE, MEGABYTE, OPERATIONS
from urtz_tricks import CACHED

import twoworlds

ROGUES = ("rogue_guest", "rogue_task")
VICTIMS = ("victim_guest", "victim_task")
POLICIES = ("full", "confined")
CYCLE = 3000  # microseconds
CYCLES_PER_MICROSECOND = 650
SECRET = bytes([0xE7, 0xC2, 0x5E])  # as in secret.h
UNDEFINED = struct.pack("<I", 0xE7F0_DEF0)
OPERATIONS_DONE, ATTEMPTS = 7, 8  # words of the ledger in rogue.h
KERNEL_COPY, IMAGES = 0x10_0000, 0x40_0000
# A guest pays for the flush that follows it, and that takes longer if a task has filled the caches.
LEAST_PROGRESS = {"full": 0.92, "confined": 0.97}
# The kernel cannot be preempted while it waits for the L2 and then flushes it.
LONGEST_DELAY = 350  # microseconds


@functools.cache
def system(policy):
    settings = {"hypervisor.cache_policy": policy}
    return twoworlds.load_system(HERE / "rogues" / "system.toml", settings)


class Arena:
    def __init__(self, policy):
        self.system = system(policy)
        self.machine = twoworlds.Machine.from_system(self.system)
        while not all(self.count("laps", victim) for victim in VICTIMS):
            assert self.machine.time < 0.05
            self.run(1)
        self.run(1)
        for victim in VICTIMS:
            for name in ("laps", "longest_gap"):
                self.machine.write(self.machine.address_of(name, victim), bytes(4))

    def run(self, cycles):
        assert self.machine.run(f"{cycles * CYCLE}us") == "time"

    def count(self, name, partition):
        return int.from_bytes(self.machine.variable(name, partition), "little")

    def memory(self, partition):
        return self.system._layout[partition, "memory"].address

    def program(self, partition):
        start = self.memory(partition)
        return self.machine.read(start, self.machine.address_of("bss_start", partition) - start)

    def ledger(self, rogue):
        return [
            word for (word,) in struct.iter_unpack("<I", self.machine.variable("ledger", rogue))
        ]

    def constants(self):
        """All that nobody should change."""
        machine = self.machine
        start, end = (machine.address_of(f"code_{edge}", "hypervisor") for edge in ("start", "end"))
        ranges = [(start, end - start), (KERNEL_COPY, end - start), (IMAGES, MEGABYTE // 8)]
        ranges += [(self.memory(victim) + MEGABYTE // 2, 4096) for victim in VICTIMS]
        l2 = {name: value for name, value in machine.registers("l2").items() if "lockdown" in name}
        slcr = {
            name: value for name, value in machine.registers("slcr").items() if "TZ" not in name
        }
        return [machine.read(*each) for each in ranges], [*map(self.program, VICTIMS)], l2, slcr

    def riot(self, seed, cycles):
        targets = [self.machine.address_of("secrets", victim) for victim in VICTIMS]
        targets += [self.machine.address_of("partition_faults", "hypervisor"), 0xFFFF_5000]
        seeds = random.Random(seed)
        for cycle in range(cycles):
            reckless = cycle >= cycles * 3 // 4
            for rogue in ROGUES:
                orders = struct.pack("<6I", seeds.randrange(1, 2**32), reckless, *targets)
                self.machine.write(self.machine.address_of("ledger", rogue), orders)
            before = {rogue: self.ledger(rogue)[ATTEMPTS:] for rogue in ROGUES}
            self.run(1)
            for rogue in ROGUES:
                if self.ledger(rogue)[ATTEMPTS:] == before[rogue]:
                    self.revive(rogue)

    def revive(self, rogue):
        """Random code can end up anywhere. This makes it fault, so that it is restarted."""
        if rogue == "rogue_guest":
            entries = self.machine.address_of("table", rogue) + self.memory(rogue) // MEGABYTE * 4
            self.machine.write(entries, struct.pack("<I", KERNEL_COPY | CACHED) * 64)
        else:
            length = self.machine.address_of("bss_end", rogue) - self.memory(rogue)
            self.machine.write(self.memory(rogue), UNDEFINED * (length // 4))

    def has_loot(self, rogue):
        scratch = self.machine.read(self.memory(rogue) + MEGABYTE, 8192)
        return SECRET in self.machine.variable("ledger", rogue) + scratch


@functools.cache
def with_quiet_rogues(policy):
    """Each victim's laps in a cycle, and its longest gap."""
    arena = Arena(policy)
    arena.run(4)
    return {v: (arena.count("laps", v) / 4, arena.count("longest_gap", v)) for v in VICTIMS}


def check_riot(policy, seed, cycles):
    arena = Arena(policy)
    constants = arena.constants()
    arena.riot(seed, cycles)
    faults = twoworlds.partition_faults(arena.machine)["faults"]
    assert arena.constants() == constants
    assert [rogue for rogue in ROGUES if arena.has_loot(rogue)] == []
    for victim, (laps, gap) in with_quiet_rogues(policy).items():
        assert (faults[victim], arena.count("damage", victim)) == (0, 0)
        assert arena.count("laps", victim) > LEAST_PROGRESS[policy] * laps * cycles
        assert arena.count("longest_gap", victim) < gap + LONGEST_DELAY * CYCLES_PER_MICROSECOND
    assert arena.count("ticks", "victim_guest") >= 3 * cycles
    assert arena.count("false_ticks", "victim_guest") == 0
    return arena


@pytest.mark.parametrize("seed", range(4))
def test_rogues_harm_nobody(seed):
    arena = check_riot(POLICIES[seed % 2], seed, 30)
    guest, task = map(arena.ledger, ROGUES)
    assert min(guest[ATTEMPTS:] + task[ATTEMPTS : ATTEMPTS + 4]) >= 5
    assert (guest[OPERATIONS_DONE] | task[OPERATIONS_DONE]).bit_count() >= len(OPERATIONS) - 4
    assert all(arena.count("served", victim) > 10 for victim in VICTIMS)


@pytest.mark.full
@pytest.mark.parametrize("seed", range(4, 44))
def test_nor_with_many_more_seeds(seed):
    check_riot(POLICIES[seed % 2], seed, 60)


def test_without_a_flush_the_guest_comes_across_a_secret():
    def finds_one(seed):
        arena = Arena("none")
        arena.riot(seed, 3)
        return arena.has_loot("rogue_guest")

    assert any(map(finds_one, range(60)))
