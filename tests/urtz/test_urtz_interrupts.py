"""The virtual GIC, the virtual timer, and interrupts that go through the kernel."""

import pytest
from urtz_rig import CYCLE, URTZ, Rig

GICD, GICC = 0xF8F0_1000, 0xF8F0_0100
RUNNING_PRIORITY = GICC + 0x14
GLOBAL_TIMER, GLOBAL_TIMER_IRQ = 0xF8F0_0200, 27
TTC0, TTC0_IRQ, TTC1 = 0xF800_1000, 42, 0xF800_2000
CONTROL, VALUE, INTERVAL, MATCH_2, STATUS, ENABLE = 0x0C, 0x18, 0x24, 0x3C, 0x54, 0x60


def pend(guest, irq):
    guest.do("store", GICD + 0x200 + irq // 32 * 4, 1 << irq % 32)


def test_a_guest_stopped_in_nested_handlers_holds_up_no_other():
    rig = Rig()
    alice, bob = rig.alice, rig.bob
    alice.do("attach", URTZ.SOFTWARE_IRQ, 0xA0)
    alice.do("attach", GLOBAL_TIMER_IRQ, 0x40)
    bob.do("attach", URTZ.SOFTWARE_IRQ, 0xE0)
    pend(alice, URTZ.SOFTWARE_IRQ)
    pend(alice, GLOBAL_TIMER_IRQ)
    pend(alice, URTZ.SOFTWARE_IRQ)
    rig.run()
    assert (alice["depth"], bob["interrupts"]) == (2, 0)
    assert bob.do("load", RUNNING_PRIORITY) == 0xFF

    pend(bob, GLOBAL_TIMER_IRQ)  # which is not its own
    pend(bob, URTZ.SOFTWARE_IRQ)
    assert bob.do("load", RUNNING_PRIORITY) == 0xE0
    for priority, interrupts in ((0x40, 2), (0xA0, 2), (0xA0, 3)):
        assert alice.do("load", RUNNING_PRIORITY) == priority
        assert alice["interrupts"] == interrupts
        alice.do("return")
    assert alice.do("load", RUNNING_PRIORITY) == 0xFF
    assert (alice["interrupts"], bob["interrupts"]) == (3, 1)


def test_the_virtual_timer_keeps_its_events_for_their_guest():
    rig = Rig()
    alice, counter = rig.alice, TTC1 + 4
    for register, value in ((INTERVAL, 1000), (MATCH_2, 500), (CONTROL, 0x3A)):
        alice.do("store", counter + register, value)
    alice.do("store", counter + CONTROL, 0x2B)
    count = alice.do("load", counter + VALUE)
    assert [rig.bob.do("load", counter + r) for r in (STATUS, VALUE, INTERVAL)] == [0, 0, 0]
    assert alice.do("load", counter + VALUE) == count
    assert alice.do("load", counter + STATUS) == 0b1111  # the other two matches are at 0
    assert alice.do("load", counter + STATUS) == 0


@pytest.mark.parametrize(("timekeeping", "low", "high"), [("frozen", 1, 6), ("tickless", 27, 29)])
def test_a_guests_time_freezes_or_catches_up(timekeeping, low, high):
    rig = Rig(timekeeping=timekeeping)
    rig.bob.do("start_tick")
    rig.run(20)
    assert low <= rig.bob["ticks"] <= high
    assert rig.alice["ticks"] == 0


@pytest.mark.parametrize("critical", [False, True])
def test_a_critical_interrupt_does_not_wait_for_its_guests_turn(critical):
    rig = Rig()
    alice = rig.alice
    alice.call("global_timer_irq", "set_critical", critical)
    alice.do("attach", GLOBAL_TIMER_IRQ, 0x40)
    alice.do("store", GLOBAL_TIMER + 0x10, 325 * (CYCLE + 300))  # in one of bob's turns
    alice.start("store", GLOBAL_TIMER + 0x08, 0b111)
    while alice.busy:
        rig.machine.run("10us")
    rig.machine.run(f"{CYCLE + 290}us")
    assert alice["interrupts"] == 0
    rig.machine.run("250us")
    assert alice["interrupts"] == critical
    rig.run()
    assert alice["interrupts"] == 1
    assert alice.call("global_timer_irq", "complete") == 0
    assert rig.bob.is_running()


def test_a_task_gets_its_interrupt_as_a_message():
    rig = Rig()
    server = rig.server
    assert server.call("ttc0_irq", "set_port", "to_server") == 0
    assert server.call("ttc0_irq", "enable") == 0
    for register, value in ((INTERVAL, 1000), (ENABLE, 1), (CONTROL, 0x32)):
        server.do("store", TTC0 + register, value)
    for _ in range(2):
        assert server.call("to_server", "receive_blocking", server.buffer, 4) == 4
        assert server.get(4) == TTC0_IRQ.to_bytes(4, "little")
        assert server.call("to_server", "receive", 0, 0) == URTZ.EMPTY
        assert server.call("ttc0_irq", "complete") == 0
    assert all(puppet.is_running() for puppet in rig.puppets)
