"""Who has the core, and what a switch keeps."""

import random
import struct

import pytest
from tkvm_rig import ATTACH, DESIGNS, OK, UNKNOWN_CALL, YIELD, Rig

MILLISECOND = 10**6
SPARE = slice(256, 296)  # of a frame: what only an exception fills


def fill(image, x0, seed):
    """Gives a puppet random registers to hold."""
    frame = bytearray(random.Random(seed).randbytes(832))
    struct.pack_into("<Q", frame, 0, x0)
    struct.pack_into("<2Q", frame, 304, 1 << seed % 4, (seed % 3 + 1) << 22)  # FPSR and FPCR
    image.machine.write(image.address("held"), bytes(frame))
    return frame


def compared(frame):
    return frame[8 : SPARE.start] + frame[SPARE.stop :]


@pytest.mark.parametrize("fiq", DESIGNS)
def test_each_world_finds_its_own_registers_after_any_switch(fiq):
    rig = Rig(fiq=fiq)
    fill(rig.rtos, 200_000, 1)  # for longer than either world's tick
    rig.rtos.start("hold_registers")
    rig.normal.do("start_tick")
    for seed, x0 in enumerate((200_000, YIELD, ATTACH), 2):
        holds = rig.rtos["holds"]
        frame = fill(rig.normal, x0, 3 * seed)
        assert rig.normal.do("hold_registers") == 0
        assert compared(rig.normal.bytes("held")) == compared(frame)
        rig.wait(lambda holds=holds: rig.rtos["holds"] > holds)
    assert rig.rtos["spoilt_holds"] == 0


@pytest.mark.parametrize("preempt", [True, False])
def test_the_normal_world_s_irqs_preempt_the_rtos_unless_forbidden(preempt):
    rig = Rig(preempt=preempt)
    rig.normal.do("start_tick")
    rig.rtos.start("compute", 5 * MILLISECOND)
    rig.machine.run("1ms")
    assert rig.growth(rig.normal, "ticks", "2100us") == pytest.approx(30 * preempt, abs=preempt)
    rig.wait(lambda: not rig.rtos["mailbox"])
    assert rig.growth(rig.normal, "polls", "200us")


def test_with_smc_switching_the_rtos_runs_only_when_called_and_makes_up_its_ticks():
    rig = Rig(switching="smc")
    assert rig.growth(rig.rtos, "tick_count") == 0
    assert rig.normal.do("call", YIELD) == OK
    assert rig.ticks.handled >= 20
    assert rig.ticks.worst_lateness > 3.5e-3
    assert rig.growth(rig.rtos, "tick_count") == 0


def test_a_call_reaches_the_rtos_with_its_arguments_and_its_client():
    rig = Rig()
    arguments = (0x1111_2222_3333_4444, 0xAAAA_BBBB_CCCC_DDDD, 3)
    assert rig.normal.do("call", ATTACH, *arguments, 5) == ~arguments[0]
    assert struct.unpack("<4QI4x", rig.rtos.bytes("last_call")) == (ATTACH, *arguments, 5)


@pytest.mark.parametrize("fiq", DESIGNS)
def test_calls_and_ticks_wait_for_the_end_of_a_preempted_critical_section(fiq):
    rig = Rig(fiq=fiq)
    rig.normal.do("start_tick")
    rig.rtos.start("be_critical", 90_000)
    rig.wait(lambda: rig.rtos["critical_sections"])
    for argument in range(10):
        assert rig.normal.do("call", ATTACH, argument) == ~argument
    assert rig.rtos["calls"] == 10
    assert rig.rtos["calls_in_critical_sections"] == 0
    assert rig.growth(rig.rtos, "tick_count") == pytest.approx(20, abs=1)
    assert rig.ticks.worst_lateness < 100e-6


def test_the_monitor_s_own_calls_and_unknown_ones_are_refused():
    rig = Rig()
    of_the_rtos = range(0xF200_0100, 0xF200_0107)
    for function in (*of_the_rtos, 0xB200_0001, 0x7200_0001, 0xFF00_0001, 0xC300_0000):
        assert rig.normal.do("call", function) == UNKNOWN_CALL
    assert rig.rtos["calls"] == 0
    assert rig.growth(rig.rtos, "tick_count") == 20


def test_the_cycle_counter_sees_the_secure_world_only_with_measure():
    puppets = (Rig(measure=on).normal for on in (False, True))
    hidden, shown = (min(puppet.do("time_yield") for _ in range(3)) for puppet in puppets)
    assert 0 < 4 * hidden < shown  # the monitor takes some cycles to stop it
