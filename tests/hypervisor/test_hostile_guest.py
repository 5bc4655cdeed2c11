"""Whatever a Non-secure guest does, the S-VM keeps its memory, its devices and its time."""

import functools

import pytest
from hypervisor_rig import (
    AIRCR,
    HARD_FAULT,
    ICER,
    IPR,
    ISER,
    ISPR,
    ITNS,
    SECURE_ALIAS,
    SHCSR,
    SOFTWARE_IRQ,
    STIR,
    TICK,
    TIMER0,
    VTOR,
    Rig,
)

# In cycles. The first covers a world switch; the second also halting and replacing a guest.
SWITCH_LATENCY = 150
HALT_LATENCY = 2500
UNMAPPED = 0x6000_0000


@pytest.fixture(params=["single", "amp"])
def rig(request):
    return Rig(request.param)


@pytest.fixture(params=["single", "amp", "shared"])
def any_rig(request):
    return Rig(request.param)


def assert_halts(rig, function, *arguments):
    assert rig.status(rig.guest) == 0
    with rig.every_tick_kept(HALT_LATENCY):
        rig.guest.start(function, *arguments)
        rig.run_until(lambda: rig.status(rig.guest) != 0)
    assert rig.status(rig.guest) == HARD_FAULT
    assert rig.guest.calling
    if rig.other:
        rig.other.call("in_handler", 0)
        assert rig.other["interrupts"] == 1


def refused(rig):
    return [(event.access, event.address) for event in rig.machine.events if not event.secure]


@pytest.mark.parametrize("alias", [0, SECURE_ALIAS], ids=["secure-alias", "non-secure-alias"])
@pytest.mark.parametrize("access", ["read", "write"])
@pytest.mark.parametrize("target", ["data", "code", "hypervisor", "device"])
def test_secure_memory_and_devices_are_out_of_reach(rig, target, access, alias):
    address = {
        "data": rig.s_vm.symbols["buffer"],
        "code": rig.s_vm.symbols["peek"] & ~3,
        "hypervisor": rig.hypervisor.symbols["cores"],
        "device": TIMER0 + 8,
    }[target]
    before = rig.s_vm.call("peek", address)
    assert_halts(rig, "peek" if access == "read" else "poke", address - alias, ~before)
    assert refused(rig) == [(access, address - alias)]
    assert rig.s_vm.call("peek", address) == before


@pytest.mark.parametrize(
    "function",
    [
        "mask_interrupts",
        "mask_faults",
        "raise_base_priority",
        "stay_in_handler",
        "storm",
        "sleep_for_good",
        "haunt_gateway",
        "keep_yielding",
    ],
)
def test_the_s_vm_cannot_be_held_off(rig, function):
    with rig.every_tick_kept(SWITCH_LATENCY):
        rig.guest.start(function)
        rig.run(50 * TICK)
    assert rig.guest.calling
    assert rig.status(rig.guest) == 0
    # Had it not begun, it would now forget the order and go round its main loop.
    rig.guest["order"], rig.guest["when_idle"] = 0, "undefined_instruction"
    rig.run(5 * TICK)
    assert rig.status(rig.guest) == 0


@pytest.mark.parametrize(
    "function",
    [
        "undefined_instruction",
        "fault_with_faults_masked",
        "fault_in_handler",
        "fault_in_nested_handlers",
    ],
)
def test_a_fault_halts_only_the_guest(any_rig, function):
    assert_halts(any_rig, function)


def test_overflowing_the_gateway_stack_halts_the_guest(any_rig):
    assert_halts(any_rig, "overflow_gateway")
    assert any_rig.guest["gateway_depth"] >= 2
    assert refused(any_rig) == []


@pytest.mark.parametrize("faults_enabled", [False, True])
def test_a_full_gateway_stack_does_not_break_the_s_vms_nmi(faults_enabled):
    watchdog = 0x5008_1000
    for period in range(80, 900, 13):
        rig = Rig("single")
        rig.s_vm.call("poke", SHCSR, 0xF << 16 if faults_enabled else 0)
        rig.s_vm.call("poke", watchdog, period)
        rig.s_vm.call("poke", watchdog + 8, 1)
        rig.guest.start("overflow_gateway")
        rig.run_until(functools.partial(rig.status, rig.guest))
        served = rig.s_vm["nmis"]
        with rig.every_tick_kept(2 * SWITCH_LATENCY):
            pass
        assert rig.s_vm["nmis"] > served > 0


@pytest.mark.parametrize("function", ["move_stack_and_call", "move_vectors"])
@pytest.mark.parametrize("target", ["secure", "unmapped"])
def test_a_stack_or_vector_table_out_of_bounds_halts_the_guest(any_rig, function, target):
    buffer = any_rig.s_vm.symbols["buffer"]
    assert_halts(any_rig, function, buffer + 128 if target == "secure" else UNMAPPED)
    assert refused(any_rig)
    assert any_rig.machine.read(buffer, 128) == bytes(128)


@pytest.mark.parametrize("faults_enabled", [False, True])
def test_the_tick_that_finds_a_stack_in_secure_memory_is_kept(faults_enabled):
    rig = Rig("single")
    buffer = rig.s_vm.symbols["buffer"]
    rig.s_vm.call("poke", SHCSR, 0xF << 16 if faults_enabled else 0)
    with rig.every_tick_kept(HALT_LATENCY):
        rig.guest.start("move_stack", buffer + 128)
    assert rig.status(rig.guest) == (7 if faults_enabled else HARD_FAULT)
    assert rig.machine.read(buffer, 128) == bytes(128)


@pytest.mark.parametrize("target", ["s_vm", "switch", "past_sg", "past_gateway"])
def test_secure_code_has_one_entrance(rig, target):
    gateway = rig.hypervisor.symbols["gateway"]
    address = {
        "s_vm": rig.s_vm.symbols["spin"],
        "switch": rig.hypervisor.symbols["passive_entry"],
        "past_sg": gateway + 4,
        "past_gateway": rig.hypervisor.symbols["gateway_call"],
    }[target]
    assert_halts(rig, "jump", address)
    assert refused(rig) == [("fetch", address - 1)]


def test_the_gateway_does_not_return_into_secure_code(rig):
    target = rig.s_vm.symbols["spin"]
    assert_halts(rig, "return_from_gateway_to", target, rig.hypervisor.symbols["gateway"])
    assert refused(rig) == [("fetch", target - 1)]


@pytest.mark.parametrize("function", ["jump_from_handler", "return_from_gateway_in_handler_to"])
@pytest.mark.parametrize(
    "token", [0xFFFF_FFFD, 0xFFFF_FFF1, 0xFFFF_FFF8, 0xFFFF_FFD8, 0xFEFF_FFFF], ids=hex
)
def test_a_forged_return_to_secure_state_halts_the_guest(rig, function, token):
    assert_halts(rig, function, token)
    assert rig.guest["interrupts"] == 1


def test_a_forged_function_return_in_thread_mode_halts_the_guest(rig):
    assert_halts(rig, "jump", 0xFEFF_FFFF)


def test_a_guest_that_shares_its_core_cannot_use_the_fpu():
    rig = Rig("single", {"cores.cpu0.fpu": True})
    assert_halts(rig, "set_float_register", 1)


def test_secure_interrupts_cannot_be_taken_disabled_or_raised(rig):
    rig.start_timer(TIMER0, TICK, priority=0x20)
    with rig.every_tick_kept(2 * SWITCH_LATENCY):
        for register in (ITNS, ICER, IPR, ISPR + 8):
            rig.guest.call("poke", register, ~0)
        rig.guest.call("poke", STIR, SOFTWARE_IRQ["s_vm"])
        rig.guest.call("poke", 0xE002_E010, 0)  # where Secure code finds the other SysTick
    assert rig.guest["interrupts"] == 1  # only its own line obeyed
    assert rig.s_vm["interrupts"] == 0
    assert rig.guest.call("peek", ISER) == 0
    assert rig.s_vm.call("peek", IPR) == 0x20 << 24
    before = rig.s_vm["timer0_interrupts"]
    rig.run(10 * TICK)
    assert rig.s_vm["timer0_interrupts"] - before == 10


def test_the_system_cannot_be_reset_or_reconfigured(rig):
    registers = (AIRCR, VTOR, 0xE000_EDD0)
    before = [rig.s_vm.call("peek", register) for register in registers]
    with rig.every_tick_kept(SWITCH_LATENCY):
        rig.guest.call("poke", 0xE000_EDD0, 2)  # the SAU off, and all Non-secure
        rig.guest.call("poke", AIRCR, 0x05FA_2704)  # reset, take faults, end PRIS, and regroup
    assert rig.guest.call("peek", AIRCR) == 0xFA05_0700
    assert [rig.s_vm.call("peek", register) for register in registers] == before
    assert_halts(rig, "poke", 0x5002_1108, 1 << 9)  # SWRESET
