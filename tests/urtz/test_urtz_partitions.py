"""Isolation, faults and sharing, on the board."""

import pytest
from urtz_rig import MEGABYTE, URTZ, Rig

SECRET = 0x5EC2E7
UART1_STATUS = 0xE000_102C
TTC0_INTERVAL = 0xF800_1024
L2_LOCKDOWN = 0xF8F0_2900
HYPERVISOR = 0x1_0000
MARKS = 74


def test_guests_keep_their_own_registers():
    rig = Rig()
    rig.alice.do("mark_registers", 1000)
    assert rig.bob.do("count_marks", 1000) == 0
    rig.bob.do("mark_registers", 2000)
    rig.server.call("self", "lookup", 0, 0)  # which uses the banked registers of a guest's mode
    assert rig.server.fault_on("use_vfp") == "undefined instruction"
    assert rig.alice.do("count_marks", 1000) == MARKS
    assert rig.bob.do("count_marks", 2000) == MARKS


@pytest.mark.parametrize(
    "settings",
    [
        {"cache_policy": "full"},
        {"cache_policy": "full", "lock_in_l2": False},
        {"cache_policy": "confined"},
        {"cache_policy": "confined", "confined_ways": 0},
    ],
)
def test_a_guest_finds_nothing_of_another_in_the_caches(settings):
    rig = Rig(**settings)
    rig.alice.do("store", rig.alice.buffer, SECRET)
    assert rig.bob.fault_on("load", rig.alice.buffer) == "data abort"
    assert rig.bob.faults["address"] == rig.alice.buffer
    assert rig.alice.do("load", rig.alice.buffer) == SECRET


def test_without_a_flush_it_does():
    rig = Rig(cache_policy="none")
    rig.alice.do("store", rig.alice.buffer, SECRET)
    assert rig.bob.do("load", rig.alice.buffer) == SECRET


def test_a_guest_restarts_afresh_after_each_trespass():
    rig = Rig()
    bob, initialised = rig.bob, rig.machine.address_of("initialised", "bob")
    for trespass in (
        ("load", HYPERVISOR),
        ("load", rig.server.physical),
        ("load", UART1_STATUS),
        ("store", rig.alice.buffer, SECRET),
        ("store", TTC0_INTERVAL, SECRET),
        ("store", L2_LOCKDOWN, 0),
        ("jump", rig.alice.base),
    ):
        bob.do("store", initialised, 7)
        bob.fault_on(*trespass)
        rig.run(2)
        assert bob.do("load", initialised) == 2
    assert rig.alice.do("load", rig.alice.buffer) == 0
    assert rig.server.do("load", TTC0_INTERVAL) == 0
    assert [puppet.faults["faults"] for puppet in rig.puppets] == [0, 7, 0, 0]


def test_a_task_has_only_its_own_address_space():
    rig = Rig()
    server, helper = rig.server, rig.helper
    server.do("store", server.buffer, SECRET)
    assert helper.do("load", server.buffer) == 0
    for trespass, fault in (
        (("load", HYPERVISOR), "data abort"),
        (("store", helper.physical, 0), "data abort"),
        (("load", 0x4000_0000 + rig.bob.base), "data abort"),
        (("load", UART1_STATUS), "data abort"),
        (("load", 0xFFFF_0000), "data abort"),
        (("jump", HYPERVISOR), "prefetch abort"),
        (("undefined",), "undefined instruction"),
    ):
        assert server.fault_on(*trespass) == fault
        rig.run()
    server.do("store", server.base + MEGABYTE, 1)
    assert helper.fault_on("load", server.base + MEGABYTE) == "data abort"
    assert [puppet.is_running() for puppet in rig.puppets] == [True, True, True, False]


def test_a_task_works_on_a_guests_pages_until_they_are_revoked():
    rig = Rig()
    alice, server, page = rig.alice, rig.server, rig.alice.base + MEGABYTE
    pages = alice.call("address_space", "create_pages", page, 1)
    shared = server.map(alice.grant(pages, server, "map", "write"))
    for resident_is_the_owner in (False, True):
        if resident_is_the_owner:
            rig.bob.start_call("to_bob", "receive_blocking", 0, 0)
        alice.do("store", page, SECRET)
        assert server.do("load", shared) == SECRET
        server.do("store", shared, 7)
        assert alice.do("load", page) == 7
    alice.call(pages, "revoke", URTZ.ALL_GRANTS)
    assert server.fault_on("load", shared) == "data abort"

    rig.run()
    shared = server.map(alice.grant(pages, server, "map"))
    assert server.do("load", shared) == 7
    assert server.fault_on("store", shared, 8) == "data abort"


def test_what_a_task_reads_of_a_guest_stays_out_of_anothers_reach():
    rig = Rig()
    page = rig.alice.base + MEGABYTE
    rig.alice.do("store", page, SECRET)
    pages = rig.alice.call("address_space", "create_pages", page, 1)
    shared = rig.server.map(rig.alice.grant(pages, rig.server, "map"))
    rig.alice.start_call("to_alice", "receive_blocking", 0, 0)  # so there is no flush from now on
    rig.run()
    assert rig.server.do("load", shared) == SECRET
    assert rig.bob.fault_on("load", page) == "data abort"


def test_guests_and_tasks_share_a_slice():
    rig = Rig()
    alice, bob, server = rig.alice, rig.bob, rig.server
    piece = alice.call("address_space", "create_slice")
    address = alice.map(piece)
    alice.do("store", address, SECRET)
    assert bob.fault_on("load", address) == "data abort"
    rig.run(2)
    for other in (bob, server):
        assert other.do("load", other.map(alice.grant(piece, other, "map", "write"))) == SECRET
    alice.call(piece, "drop")
    for other in (bob, server):
        assert other.fault_on("load", address) == "data abort"
    assert alice.do("load", alice.map(alice.call("address_space", "create_slice"))) == 0


def test_a_device_is_lent_by_grant_and_map():
    rig = Rig()
    for borrower in (rig.bob, rig.server):
        uart = borrower.map(rig.alice.grant("uart1", borrower, "map", "write"))
        borrower.do("store", uart + 0x30, ord(borrower.name[0]))
        rig.alice.call("uart1", "revoke", URTZ.ALL_GRANTS)
        assert borrower.fault_on("load", UART1_STATUS) == "data abort"
    assert rig.machine.console == "bs"
    rig.alice.call("uart1", "unmap")
    assert rig.alice.fault_on("load", UART1_STATUS) == "data abort"
    assert not rig.alice.is_running()
