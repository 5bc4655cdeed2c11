"""Non-secure guests that take turns on one core."""

import pytest
from hypervisor_rig import (
    AIRCR,
    HARD_FAULT,
    IABR,
    ICER,
    IPR,
    ISER,
    SHCSR,
    SHPR3,
    SLICE,
    SLICE_INTERRUPT,
    SOFTWARE_IRQ,
    STIR,
    TICK,
    TIMER1,
    VTOR,
    Rig,
    rtos,
)

ROTATION_LATENCY = 2500  # cycles
UART0 = 0x4010_1000
MPU_RNR = 0xE000_ED98


@pytest.fixture(params=["shared", "no-s-vm"])
def rig(request):
    return Rig(request.param)


def progress(rig, slices):
    before = rig.guest["rounds"], rig.other["rounds"]
    rig.run(slices * SLICE)
    return rig.guest["rounds"] - before[0], rig.other["rounds"] - before[1]


@pytest.mark.parametrize("function", ["spin", "mask_interrupts", "mask_faults"])
def test_slices_are_equal_whatever_a_guest_masks(rig, function):
    rig.guest.start(function)
    rig.other.start("spin")
    rig.run(3 * SLICE)
    first, second = progress(rig, 100)
    assert first == pytest.approx(second, rel=0.05)
    assert first > 0


def test_slices_do_not_count_the_s_vms_time():
    rig = Rig("shared")
    count = TIMER1 + 4
    rig.s_vm.start("busy", 20_000)
    rig.run(2 * TICK)
    left = rig.word(count)
    rig.run(SLICE // 3)
    assert rig.s_vm.calling
    assert 0 < left == rig.word(count) < SLICE


def test_a_guest_that_yields_gives_its_time_to_the_next(rig):
    rig.guest.start("spin")
    rig.other.start("spin")
    _, shared = progress(rig, 50)
    rig = Rig("shared" if rig.s_vm else "no-s-vm")
    rig.guest.start("keep_yielding")
    rig.other.start("spin")
    yields, given = progress(rig, 50)
    assert 35 < yields <= 50
    assert given > 1.6 * shared


def test_a_yield_as_the_slice_ends_does_not_cost_the_next_guest_its_turn():
    rig = Rig("no-s-vm")
    rig.other.start("spin")
    rig.guest.start("yield_around", SLICE)
    rig.run_until(lambda: rig.guest["yields"])
    rig.run(400 * 5 * SLICE)
    assert not rig.guest.calling
    assert rig.guest["shortest_absence"] > SLICE


def test_guests_cannot_hold_off_the_s_vm_by_yielding():
    rig = Rig("shared")
    with rig.every_tick_kept(ROTATION_LATENCY):
        rig.guest.start("keep_yielding")
        rig.other.start("keep_yielding")
        assert min(progress(rig, 50)) > 100


@pytest.mark.parametrize("target", ["data", "code", "device"])
@pytest.mark.parametrize("access", ["read", "write"])
def test_another_guests_memory_and_devices_are_out_of_reach(rig, target, access):
    symbols = rig.other.symbols
    address = {"data": symbols["buffer"], "code": symbols["peek"] & ~3, "device": UART0 + 0x24}[
        target
    ]
    before = rig.other.call("peek", address)
    rig.guest.start("peek" if access == "read" else "poke", address, ~before)
    rig.run(3 * SLICE)
    assert rig.status(rig.guest) == HARD_FAULT
    assert [(event.access, event.address) for event in rig.machine.events] == [(access, address)]
    assert rig.other.call("peek", address) == before


def test_another_guests_interrupts_are_out_of_reach(rig):
    line = SOFTWARE_IRQ["other"]
    rig.guest.call("poke", STIR, line)
    rig.guest.call("poke", ICER + 8, ~0)
    rig.guest.call("poke", IPR + line // 4 * 4, ~0)
    rig.run(3 * SLICE)
    assert rig.guest.call("peek", ISER + 8) == 0
    assert rig.other.call("peek", IPR + line // 4 * 4) == 0
    assert rig.other["interrupts"] == 0
    rig.other.call("in_handler", 0)
    assert (rig.guest["interrupts"], rig.other["interrupts"]) == (0, 1)


@pytest.mark.parametrize("mpu_regions", [8, 16])
def test_each_guest_has_its_own_system_registers(mpu_regions):
    rig = Rig("shared", {"m33.mpu_regions": mpu_regions})
    written = {
        VTOR: 0x1000,
        AIRCR: 0x05FA_0500,
        0xE000_ED10: 0x10,  # SCR
        0xE000_ED14: 0x211,  # CCR
        0xE000_ED18: 0x20_0030,  # SHPR1
        0xE000_ED1C: 0x4000_0000,  # SHPR2
        SHPR3: 0x5060_0000,
        SHCSR: 0x5_0000,
        0xE000_ED34: 0x1234,  # MMFAR
        0xE000_E014: 0xAB_CDEF,  # SysTick's reload value
        0xE000_E010: 5,  # and its control
        0xE000_EDC0: 0x44,  # MAIR0
        0xE000_EDC4: 0xFF,  # MAIR1
        MPU_RNR: mpu_regions - 1,
        0xE000_ED9C: 0x7000_0000,  # RBAR
        0xE000_EDA0: 0x7000_0001,  # RLAR
        0xE000_ED94: 5,  # MPU_CTRL
    }
    rig.other.call("poke", MPU_RNR, mpu_regions - 1)
    written_too = {MPU_RNR}
    for register, value in written.items():
        theirs = rig.other.call("peek", register)
        rig.guest.call("poke", register, value)
        rig.run(2 * SLICE)
        assert rig.other.call("peek", register) == theirs, hex(register)
        mine = rig.guest.call("peek", register)
        assert mine == (0xFA05_0500 if register == AIRCR else value), hex(register)
        assert mine != theirs or register in written_too
    rig.other.call("poke", MPU_RNR, 0)
    assert rig.guest.call("peek", MPU_RNR) == mpu_regions - 1


def test_each_guest_has_its_own_special_registers(rig):
    rig.guest.start("hold_special_registers")
    rig.run(10 * SLICE)
    assert rig.other.call("special_registers") == 0
    assert min(progress(rig, 10)) > 0
    assert rig.guest["corruptions"] == 0


def test_guests_keep_their_registers_also_inside_system_handlers_and_the_gateway():
    rig = Rig("shared")
    rig.s_vm["when_idle"] = "check_registers"
    rig.guest["when_idle"] = "check_registers_in_gateway"
    rig.other["on_tick"] = "check_registers"
    rig.other.call("start_tick", 1009)
    with rig.every_tick_kept(ROTATION_LATENCY):
        rig.run(300 * SLICE)
    for vm in rig.vms.values():
        assert vm["checks"] > 500
        assert vm["corruptions"] == 0
        assert rig.status(vm) == 0


def test_an_interrupt_storm_takes_at_most_one_slice_more(rig):
    rig.other.start("spin")
    _, calm = progress(rig, 60)
    rig.guest.start("storm")
    _, stormy = progress(rig, 60)
    assert rig.guest["interrupts"] > 100
    assert stormy > calm / 2


def test_a_guest_that_never_leaves_its_handler_is_halted(rig):
    rig.guest.start("stay_in_handler")
    rig.run(7 * SLICE)
    assert rig.status(rig.guest) == SLICE_INTERRUPT
    # Had its interrupt stayed active, it would mask this one.
    rig.other.call("in_handler", 0)
    assert rig.other["interrupts"] == 1
    assert (rig.s_vm or rig.other).call("peek", IABR + 8) == 0


def test_a_guest_whose_handlers_end_is_not_halted_at_any_rhythm():
    """Retries at a fixed interval would keep finding one of these rhythms in its handler."""
    rig = Rig("no-s-vm")
    rig.other.start("keep_yielding")
    rig.guest.start("interrupt_steadily")
    for loops in range(60):
        for padding in range(4):
            rig.guest["handler_loops"], rig.guest["thread_loops"] = loops, loops // 2 + padding
            before = rig.guest["interrupts"]
            rig.run(5 * SLICE)
            assert rig.guest["interrupts"] > before, (loops, padding)


def test_the_last_guest_to_be_halted_leaves_the_core_to_the_s_vm():
    rig = Rig("shared")
    with rig.every_tick_kept(ROTATION_LATENCY):
        rig.guest.start("fault_in_handler")
        rig.other.start("fault_in_nested_handlers")
        rig.run(10 * SLICE)
    assert rig.status(rig.guest) == rig.status(rig.other) == HARD_FAULT


def test_freertos_guests_count_their_own_time():
    rig = Rig("no-s-vm", rtos("guest") | rtos("other") | {"hypervisor.slice": "730us"})
    before = [vm["wakes"] for vm in rig.vms.values()]
    rig.run(1000 * TICK)
    woken = [vm["wakes"] - earlier for vm, earlier in zip(rig.vms.values(), before, strict=True)]
    assert all(480 <= count <= 504 for count in woken), woken


def test_freertos_as_the_s_vm_never_switches_tasks_over_a_change_of_guest():
    rig = Rig("shared", rtos("s_vm"))
    rig.guest.start("keep_yielding")
    rig.other.start("keep_yielding")
    wakes = rig.s_vm["wakes"]
    assert min(progress(rig, 100)) > 100
    assert rig.s_vm["wakes"] - wakes == pytest.approx(200, abs=1)
    assert rig.s_vm["woken_over_interrupt"] == 0
