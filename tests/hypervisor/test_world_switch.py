"""One core, shared by the S-VM and a guest."""

import itertools

import pytest
from hypervisor_rig import (
    HARD_FAULT,
    MESSAGE_IRQ,
    SHPR3,
    SOFTWARE_IRQ,
    STIR,
    TICK,
    TIMER0,
    TIMER1,
    VTOR,
    Rig,
    rtos,
)

IN_HANDLER, IN_THREAD, IN_GATEWAY_IN_HANDLER, IN_GATEWAY = (1 << n for n in range(4))


@pytest.fixture
def rig():
    return Rig("single")


@pytest.mark.parametrize(("configuration", "parallel"), [("single", False), ("amp", True)])
def test_a_guest_gets_only_the_time_that_the_s_vm_gives_away(configuration, parallel):
    rig = Rig(configuration)
    rig.s_vm.start("busy", 20_000)
    rig.run(2 * TICK)
    rounds = rig.guest["rounds"]
    rig.run(10 * TICK)
    assert rig.s_vm.calling
    assert (rig.guest["rounds"] > rounds) == parallel
    rig.run_until(lambda: not rig.s_vm.calling)
    rig.run(TICK)
    assert rig.guest["rounds"] > rounds


def test_a_guests_interrupts_wait_until_the_s_vm_yields(rig):
    rig.guest.call("start_tick", 1000)
    rig.s_vm.start("busy", 20_000)
    rig.run(2 * TICK)
    ticks = rig.guest["ticks"]
    rig.run(10 * TICK)
    assert rig.s_vm.calling
    assert rig.guest["ticks"] == ticks > 0
    rig.run_until(lambda: not rig.s_vm.calling)
    rig.run(TICK)
    assert rig.guest["ticks"] > ticks


def test_a_guest_keeps_its_own_mask_across_switches(rig):
    rig.guest.start("mask_interrupts")
    rig.run(2 * TICK)
    rig.s_vm.call("poke", STIR, SOFTWARE_IRQ["guest"])
    rounds = rig.guest["rounds"]
    rig.run(5 * TICK)
    assert rig.guest["rounds"] > rounds
    assert rig.guest["interrupts"] == 0


@pytest.mark.parametrize("configuration", ["single", "amp"])
def test_each_vm_gets_its_own_svc(configuration):
    rig = Rig(configuration)
    rig.s_vm.call("own_svc")
    assert (rig.s_vm["own_svcs"], rig.guest["own_svcs"]) == (1, 0)
    rig.guest.call("own_svc")
    assert (rig.s_vm["own_svcs"], rig.guest["own_svcs"]) == (1, 1)


def test_a_yield_from_a_handler_returns_at_once(rig):
    with rig.every_tick_kept(latency=150):
        rig.s_vm.call("in_handler", "give_way")
    assert rig.s_vm["interrupts"] == 1


@pytest.mark.parametrize(
    ("check", "place"),
    [
        ("check_registers", IN_THREAD),
        ("check_registers_in_handler", IN_HANDLER),
        ("check_registers_in_gateway", IN_GATEWAY),
        ("check_registers_in_gateway_in_handler", IN_GATEWAY_IN_HANDLER),
    ],
)
def test_both_vms_keep_their_registers(rig, check, place):
    rig.guest.call("start_tick", 1499)
    rig.s_vm["when_idle"], rig.guest["when_idle"] = "check_registers", check
    for period in range(1000, 1300, 10):  # the guest's loop could fall into step with just one
        rig.s_vm.call("start_tick", period)
        with rig.every_tick_kept(latency=150, period=period):
            rig.run(100 * period)
    assert rig.s_vm["preempted_at"] & place
    assert rig.s_vm["checks"] >= 3000
    assert rig.guest["checks"] > 500
    assert rig.s_vm["corruptions"] == rig.guest["corruptions"] == 0
    assert rig.status(rig.guest) == 0


@pytest.mark.parametrize("activity", ["spin", "haunt_gateway"])
def test_a_handler_chained_to_the_switch_sees_nothing_of_the_s_vm(rig, activity):
    vector = rig.guest.call("peek", VTOR) + 4 * (16 + MESSAGE_IRQ["guest"])
    rig.guest.call("poke", vector, "spy")
    rig.guest.start(activity)
    rig.s_vm["irq_to_pend"] = MESSAGE_IRQ["guest"]
    rig.s_vm["when_idle"] = "pend_and_check_registers"
    rig.run(100 * TICK)
    assert rig.guest["inspections"] >= 99
    assert rig.guest["secrets_seen"] == 0


@pytest.mark.parametrize("activity", ["spin", "haunt_gateway", "storm"])
@pytest.mark.parametrize("priorities", list(itertools.permutations([0x10, 0x30, 0x50])), ids=str)
def test_secure_interrupts_at_every_relative_phase(rig, priorities, activity):
    """Their periods differ by a cycle, so each drifts across the others."""
    rig.guest.start(activity)
    rig.s_vm.call("poke", SHPR3, priorities[0] << 24)
    rig.start_timer(TIMER0, 1001, priorities[1])
    rig.start_timer(TIMER1, 1002, priorities[2])
    rig.s_vm.call("start_tick", 1000)
    counters = {"timer0_interrupts": 1001, "timer1_interrupts": 1002}
    before, start = {name: rig.s_vm[name] for name in counters}, rig.cycles
    with rig.every_tick_kept(latency=400, period=1000):
        rig.run(3 * 1000 * 1001)
    assert rig.s_vm["preempted_switches"] > 0
    for name, period in counters.items():
        assert rig.s_vm[name] - before[name] == pytest.approx(
            (rig.cycles - start) / period, abs=1.5
        )
    assert rig.status(rig.guest) == 0


@pytest.mark.parametrize("timer_priority", [0x20, 0x70])
def test_an_interrupt_survives_the_overflow_of_one_that_preempts_its_switch(rig, timer_priority):
    """The first stacks its frame on the guest's stack, and the second on the gateway's."""
    guest = rig.hypervisor.symbols["guests"] + rig.guest.id * rig.hypervisor.sizes["guests"] // 2
    msp_s, msplim_s = guest + 4, guest + 40
    # As if the guest had filled that stack by calling from handlers that it never left.
    rig.s_vm.call("poke", msplim_s, rig.word(msp_s))
    rig.s_vm.call("start_tick", 3000)
    assert rig.status(rig.guest) == 0
    rig.start_timer(TIMER0, 3001, timer_priority)
    rig.run(3000 * 3001)
    assert rig.status(rig.guest) == HARD_FAULT
    before = rig.s_vm["timer0_interrupts"]
    with rig.every_tick_kept(latency=200, period=3000):
        rig.run(5 * 3001)
    assert rig.s_vm["timer0_interrupts"] - before == pytest.approx(10, abs=1)


@pytest.mark.parametrize("configuration", ["single", "amp"])
def test_freertos_keeps_time_in_both_worlds(configuration):
    rig = Rig(configuration, rtos("s_vm") | rtos("guest"))
    before = [vm["wakes"] for vm in rig.vms.values()]
    rig.run(200 * TICK)
    after = [vm["wakes"] - 200 for vm in rig.vms.values()]
    assert after == pytest.approx(before, abs=1)
