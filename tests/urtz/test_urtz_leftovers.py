"""Whatever a guest leaves in the chip harms neither the kernel nor the partition that is next."""

import pytest
from urtz_rig import MEGABYTE, URTZ
from urtz_tricks import CACHED, INNER_CACHED, own_address, play, start, tricksters

import twoworlds

SECRET = 0x5EC2E7
UART0, TTC1, MPCORE = 0xE000_0000, 0xF800_2000, 0xF8F0_0000
GICC, GICD, L2 = MPCORE + 0x100, MPCORE + 0x1000, MPCORE + 0x2000
TTC_CONTROL, TTC_INTERVAL, TTC_STATUS = 0x0C, 0x24, 0x54
WINDOW = 0x3000_0000  # a guest has nothing mapped there
MARKS = 74
# A breakpoint or watchpoint: on, for every byte, in every mode and both worlds.
MATCH = 0x1E7
MISMATCH = 0x40_01E1  # any other address, in the modes in which that is allowed
ANY_ACCESS = MATCH | 0x18

either_guest = pytest.mark.parametrize("culprit", ["alice", "bob"])


def quick():
    return tricksters(cache_policy="confined")


def progress(rig, puppets, cycles):
    before = [puppet["polls"] for puppet in puppets]
    rig.run(cycles)
    return [puppet["polls"] - polls for puppet, polls in zip(puppets, before, strict=True)]


def others(rig, culprit):
    return [puppet for puppet in rig.puppets if puppet is not culprit]


def assert_unharmed(rig, culprit):
    """The others run, and can still call the kernel."""
    rig.run()
    for puppet in others(rig, culprit):
        assert puppet.faults["faults"] == 0
        assert puppet.do("echo", puppet.slot(f"to_{puppet.name}"), 2) == 2


def cache(guest, device, kind=CACHED):
    """Returns where the guest now has the device's registers as ordinary memory."""
    play(guest, "remap", WINDOW, device & -MEGABYTE | kind)
    return WINDOW + device % MEGABYTE


@pytest.mark.parametrize(
    ("culprit", "trick"),
    [
        ("alice", ["mask_everything"]),
        ("bob", ["mask_everything"]),
        ("alice", ["keep_the_l2_busy", L2 + 0x77C]),
        ("bob", ["keep_the_l2_busy", L2 + 0x7FC]),
        ("alice", ["keep_the_caches_dirty"]),
        ("bob", ["keep_the_caches_dirty"]),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_a_guest_takes_none_of_the_others_time(culprit, trick):
    rig = tricksters()
    culprit = getattr(rig, culprit)
    quiet = progress(rig, others(rig, culprit), 4)
    start(culprit, *trick)
    rig.run(2)
    for now, before in zip(progress(rig, others(rig, culprit), 16), quiet, strict=True):
        assert now / 16 > 0.93 * before / 4
    assert culprit.busy
    assert culprit.faults["faults"] == 0
    assert_unharmed(rig, culprit)


def test_a_task_leaves_no_dirty_l2_for_a_guest_to_pay_for():
    rig = tricksters()
    rig.run()
    quiet = twoworlds.switch_samples(rig.machine)["flush_l2"].max()
    start(rig.server, "keep_the_caches_dirty")
    rig.run(4)
    assert quiet < twoworlds.switch_samples(rig.machine)["flush_l2"].max() < 1.5 * quiet


def test_masking_interrupts_masks_no_other_guests():
    rig = quick()
    rig.bob.do("attach", URTZ.SOFTWARE_IRQ, 0xE0)
    start(rig.alice, "mask_everything")
    rig.run()
    rig.bob.do("store", GICD + 0x208, 1 << URTZ.SOFTWARE_IRQ % 32)
    rig.run()
    assert rig.bob["interrupts"] == 1


@either_guest
def test_an_abort_on_its_way_goes_to_the_guest_that_caused_it(culprit):
    rig = quick()
    culprit = getattr(rig, culprit)
    start(culprit, "store_and_block", rig.server.physical, culprit.slot(f"to_{culprit.name}"))
    assert_unharmed(rig, culprit)
    assert culprit.faults["fault"] == "imprecise abort"


def test_a_guests_line_that_cannot_be_written_back_aborts_no_task():
    rig = quick()
    rig.alice.start_call("to_alice", "receive_blocking", 0, 0)  # so that bob's lines stay
    rig.bob.do("store", cache(rig.bob, UART0, INNER_CACHED) + 0x1C, 7)
    rig.bob.call("uart0", "unmap")
    rig.bob.start_call("to_bob", "receive_blocking", 0, 0)
    rig.run()
    for task in (rig.server, rig.helper):
        start(task, "thrash")
    rig.run(8)
    refused = [event for event in rig.machine.events if event.access == "write-back"]
    assert [(event.address, event.secure) for event in refused] == [(UART0, True)]
    for task in (rig.server, rig.helper):
        assert (task.faults["faults"], task.busy) == (0, False)


@pytest.mark.parametrize("kind", [CACHED, INNER_CACHED])
def test_a_dirty_line_over_the_timer_gives_the_next_guest_no_tick(kind):
    rig = tricksters()
    timer = cache(rig.alice, TTC1, kind)
    rig.alice.do("store", timer + TTC_CONTROL, 0x16)  # it counts down from 0, once written back
    assert rig.bob.do("load", TTC1 + TTC_STATUS) == 0
    assert rig.bob.do("load", TTC1 + TTC_CONTROL) == 0x21


@pytest.mark.parametrize("register", [GICC, GICD, L2 + 0x7FC], ids=hex)
def test_the_registers_that_the_kernel_relies_on_cannot_be_cached(register):
    rig = quick()
    assert rig.bob.fault_on("load", cache(rig.bob, register)) == "data abort"


def test_the_l2s_settings_are_out_of_reach():
    rig = quick()
    before = rig.machine.registers("l2")
    # Control, auxiliary control, the interrupts, lockdown by way and by line, debug and prefetch.
    for offset in (0x100, 0x104, 0x214, 0x220, 0x900, 0x904, 0x950, 0x954, 0xF40, 0xF60):
        assert rig.bob.fault_on("store", L2 + offset, 0x1FE) == "imprecise abort"
    assert rig.machine.registers("l2") == before
    assert_unharmed(rig, rig.bob)


def test_invalidating_the_l2_drops_no_secure_line():
    rig = tricksters(cache_policy="confined", confined_ways=7)
    rig.alice.start_call("to_alice", "receive_blocking", 0, 0)  # so that nothing is flushed
    rig.run()
    rig.server.do("store", rig.server.buffer, SECRET)
    start(rig.server, "thrash")
    rig.run(6)
    start(rig.bob, "keep_the_l2_busy", L2 + 0x77C)
    rig.run(2)
    assert rig.bob["outcome"] > 1
    assert rig.server.do("load", rig.server.buffer) == SECRET


@pytest.mark.parametrize("victim", ["kernel's code", "kernel's data", "task", "guest"])
def test_breakpoints_and_watchpoints_catch_nobody(victim):
    rig = quick()
    tricks = {
        "kernel's code": ("set_breakpoint", rig.machine.address_of("fiq", "hypervisor"), MATCH),
        "kernel's data": ("set_watchpoint", 0x1_0000, 16 << 24 | ANY_ACCESS),
        "task": ("set_breakpoint", own_address(rig.bob, "reset"), MISMATCH & ~0x6 | 0x4),
        "guest": ("set_watchpoint", rig.alice.mailbox, ANY_ACCESS),
    }
    start(rig.bob, *tricks[victim])
    assert_unharmed(rig, rig.bob)
    assert not rig.bob.busy


@pytest.mark.parametrize("trick", ["overflow_the_cycle_counter", "stop_the_counters"])
def test_the_kernel_needs_nothing_of_the_performance_counters(trick):
    rig = quick()
    quiet = progress(rig, rig.puppets, 2)
    play(rig.alice, trick)
    assert progress(rig, rig.puppets, 2) == pytest.approx(quiet, rel=0.02)


def test_no_reservation_outlasts_a_turn():
    rig = quick()
    piece = rig.alice.call("address_space", "create_slice")
    word = rig.alice.map(piece)
    rig.bob.map(rig.alice.grant(piece, rig.bob, "map", "write"))
    assert play(rig.bob, "exclusive_pair", word) == 1
    play(rig.alice, "load_exclusive", word)
    assert play(rig.bob, "store_exclusive", word) == 0


def test_a_guest_raises_no_interrupt_for_another():
    rig = quick()
    rig.bob.do("attach", URTZ.SOFTWARE_IRQ, 0xA0)
    for word in range(3):
        rig.alice.do("store", GICD + 0x200 + 4 * word, ~0)
        rig.alice.do("store", GICD + 0x180 + 4 * word, ~0)
    for request in (0x200_0000, 0x200_8001, 0x3_800F):  # SGIs
        rig.alice.do("store", GICD + 0xF00, request)
    assert rig.alice.do("load", GICD + 0x208) >> URTZ.SOFTWARE_IRQ % 32 & 1
    assert [rig.bob.do("load", GICD + 0x200 + 4 * word) for word in range(3)] == [0, 0, 0]
    assert rig.bob["interrupts"] == 0
    assert rig.machine.registers("gic")["ICDISPR0"] & 0xFFFF == 0
    assert_unharmed(rig, rig.alice)


def test_a_guest_that_faults_in_a_handler_leaves_it_active_for_nobody():
    rig = quick()
    rig.bob.do("attach", URTZ.SOFTWARE_IRQ, 0)
    rig.bob.do("store", GICD + 0x208, 1 << URTZ.SOFTWARE_IRQ % 32)
    assert rig.bob.do("load", GICC + 0x14) == 0  # the running priority
    rig.bob.fault_on("load", rig.alice.base)
    rig.run()
    for guest in (rig.alice, rig.bob):
        assert guest.do("load", GICC + 0x14) == 0xFF
        assert guest.do("load", GICD + 0x308) == 0


def test_guests_see_none_of_each_others_control_registers():
    rig = quick()
    play(rig.alice, "swap_control_registers", 0xF000_4008)
    assert play(rig.bob, "swap_control_registers", 0x0200_8004) == 0
    assert play(rig.alice, "swap_control_registers", 0) == 0xF000_4008


def test_a_restarted_guest_inherits_no_registers_and_no_messages():
    rig = quick()
    rig.alice.do("mark_registers", 1000)
    rig.bob.do("mark_registers", 2000)
    play(rig.bob, "swap_control_registers", 0xF000_4008)
    assert rig.alice.call("to_bob", "send", *rig.alice.put(b"for the last life")) == 0
    rig.bob.fault_on("load", rig.alice.base)
    rig.run()
    assert [rig.bob.do("count_marks", seed) for seed in (1000, 2000)] == [0, 0]
    assert play(rig.bob, "swap_control_registers", 0) == 0
    assert rig.bob.call("to_bob", "receive", rig.bob.buffer, 32) == URTZ.EMPTY
    assert rig.alice.do("count_marks", 1000) == MARKS


def test_a_dirty_line_does_not_outlive_the_right_to_a_slice():
    rig = quick()
    server, bob = rig.server, rig.bob
    piece = rig.alice.call("address_space", "create_slice")
    address = server.map(rig.alice.grant(piece, server, "map", "write"))
    bobs = rig.alice.grant(piece, bob, "map", "write")
    bob.map(bobs)
    rig.alice.start_call("to_alice", "receive_blocking", 0, 0)  # so that bob's lines stay
    cached = cache(bob, address)
    bob.do("store", cached, 7)
    assert server.do("load", address) == 0
    bob.call(bobs, "drop")
    server.do("store", address, SECRET)
    assert bob.fault_on("load", cached) == "data abort"
    assert server.do("load", address) == SECRET
