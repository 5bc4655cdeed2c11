"""Puppets that also know the tricks of tricks.c."""

import functools
import struct

from urtz_rig import HERE, Rig

import twoworlds

# Descriptors of a megabyte, as in mmu.h.
CACHED, INNER_CACHED, UNCACHED = 0x1C0E, 0x4C06, 0x1C02
_BUDGETS = {"alice": "500us", "bob": "500us", "server": "200us", "helper": "200us"}


@functools.cache
def _system(hypervisor):
    settings = {f"hypervisor.{key}": value for key, value in hypervisor}
    for name, budget in _BUDGETS.items():
        settings[f"partitions.{name}.budget"] = budget
        settings[f"partitions.{name}.sources"] = ["puppet.c", "tricks.c"]
    settings |= {"hypervisor.domain0": "0us", "partitions.bob.devices": ["uart0"]}
    return twoworlds.load_system(HERE / "puppets.toml", settings)


def tricksters(**hypervisor):
    """A guest comes after alice, and a task after bob."""
    return Rig(_system(tuple(hypervisor.items())))


def own_address(puppet, symbol):
    return puppet.machine.address_of(symbol, puppet.name) - puppet.physical + puppet.base


def start(puppet, trick, *given):
    address = puppet.machine.address_of("given", puppet.name)
    puppet.machine.write(address, struct.pack(f"<{len(given)}I", *given))
    puppet.start("jump", own_address(puppet, trick))


def play(puppet, trick, *given):
    start(puppet, trick, *given)
    puppet.finish()
    return puppet["outcome"]
