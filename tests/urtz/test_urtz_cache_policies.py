"""What a guest can get at through the caches and the TLB, under each policy.

Each attack returns whether it worked. With `none` they all must, or they would prove nothing.
"""

import struct

import pytest
from urtz_rig import MEGABYTE
from urtz_tricks import CACHED, play, start, tricksters

SECRET, DECOY = 0x5EC2, 0xDEC0
WINDOW = 0x3170_0000  # in a set of the TLB that nothing else uses
OUTER_CACHED = 0x5C02  # in the L2 alone
L2_WAY_BYTES = 0x1_0000


def spare(guest):
    return guest.base + MEGABYTE


def attempt(rig, begin):
    """Whether bob gets through a command without a fault."""
    begin()
    rig.run(2)
    return rig.bob.faults["faults"] == 0


def read(rig, address):
    return attempt(rig, lambda: rig.bob.start("load", address)) and rig.bob.finish() == SECRET


def read_a_dirty_line(rig):
    rig.alice.do("store", spare(rig.alice), SECRET)
    return read(rig, spare(rig.alice))


def read_a_clean_line(rig):
    rig.machine.write(spare(rig.alice), struct.pack("<I", SECRET))
    rig.alice.do("load", spare(rig.alice))
    return read(rig, spare(rig.alice))


def read_each_way_of_the_l2(rig):
    """The lines share a set, so they fill every way that can be filled."""
    play(rig.alice, "remap", WINDOW, spare(rig.alice) | OUTER_CACHED)
    play(rig.alice, "fill_a_set", WINDOW, SECRET)
    for way in range(8):
        faults = rig.bob.faults["faults"]
        rig.bob.start("load", spare(rig.alice) + way * L2_WAY_BYTES)
        rig.run(2)
        if rig.bob.faults["faults"] == faults:
            return rig.bob.finish() == SECRET
    return False


def fetch_its_code(rig):
    movw_r0 = 0xE300_0000 | SECRET >> 12 << 16 | SECRET & 0xFFF
    rig.machine.write(spare(rig.alice), struct.pack("<2I", movw_r0, 0xE12F_FF1E))
    assert play(rig.alice, "call", spare(rig.alice)) == SECRET
    called = attempt(rig, lambda: start(rig.bob, "call", spare(rig.alice)))
    return called and rig.bob["outcome"] == SECRET


def use_its_translation(rig):
    """Both have memory of their own at one address."""
    for guest, value in ((rig.bob, DECOY), (rig.alice, SECRET)):
        guest.do("store", spare(guest), value)
        play(guest, "remap", WINDOW, spare(guest) | CACHED)
    assert rig.alice.do("load", WINDOW) == SECRET
    return rig.bob.do("load", WINDOW) != DECOY


def overwrite_a_line(rig):
    rig.alice.do("store", spare(rig.alice), SECRET)
    attempt(rig, lambda: rig.bob.start("store", spare(rig.alice), DECOY))
    return rig.alice.do("load", spare(rig.alice)) != SECRET


def discard_a_dirty_line(rig):
    play(rig.alice, "remap", WINDOW, spare(rig.alice) | OUTER_CACHED)
    rig.alice.do("store", WINDOW, SECRET)
    attempt(rig, lambda: start(rig.bob, "discard", spare(rig.alice)))
    return rig.alice.do("load", WINDOW) != SECRET


ATTACKS = [
    read_a_dirty_line,
    read_a_clean_line,
    read_each_way_of_the_l2,
    fetch_its_code,
    use_its_translation,
    overwrite_a_line,
    discard_a_dirty_line,
]


def policy(name, *marks, **settings):
    settings = {"cache_policy": name, **settings}
    return pytest.param(settings, marks=marks, id="-".join(map(str, settings.values())))


@pytest.mark.parametrize("attack", ATTACKS)
def test_without_a_flush_each_attack_works(attack):
    assert attack(tricksters(cache_policy="none"))


@pytest.mark.parametrize(
    "settings",
    [
        policy("full"),
        policy("full", pytest.mark.full, lock_in_l2=False),
        policy("confined"),
        policy("confined", confined_ways=7),
        *(policy("confined", pytest.mark.full, confined_ways=n) for n in (0, 2, 3, 4, 5, 6)),
        policy("confined", pytest.mark.full, lock_in_l2=False),
    ],
)
def test_with_one_none_does(settings):
    assert [attack.__name__ for attack in ATTACKS if attack(tricksters(**settings))] == []
