"""Profiles and timings see everything, and change nothing."""

import pytest

from twoworlds import InputError, Machine

LOOPS = """
    mov r4, #10
again:
    bl outer; subs r4, #1; bne again
    wfi; b .
    .type outer, %function; .type inner, %function
outer:
    push {r4, lr}; bl inner; bl inner; pop {r4, pc}
    .size outer, . - outer
inner:
    mov r0, #100
1:  subs r0, #1; bne 1b
    bx lr
    .size inner, . - inner
    .data
datum: .word 0
"""


@pytest.fixture(params=["musca-a", "zynq7000"])
def loops(request, assemble, assemble_a9):
    if request.param == "musca-a":
        return Machine("musca-a", [assemble(LOOPS.replace(".data", ".section .rodata"))])
    return Machine("zynq7000", [assemble_a9(f"mov sp, #0x200000; {LOOPS}")])


def test_a_profile_counts_calls_and_instructions_and_misses_no_cycle(loops):
    loops.start_profile()
    loops.run()
    profile, statistics = loops.profile(), loops.statistics()
    functions = profile.functions.query("core == 0").set_index("function")
    assert functions.index[0] == "inner"
    assert list(functions.loc["inner", ["calls", "instructions"]]) == [20, 20 * 202]
    assert list(functions.loc["outer", ["calls", "instructions"]]) == [10, 10 * 4]
    busy = statistics.cycles.query("core == 0 and state != 'asleep'")
    assert functions.cycles.sum() == busy.cycles.sum()
    assert profile.stalls.cycles.sum() == statistics.stalls.cycles.sum() > 0


def test_a_call_is_timed_with_those_that_it_makes(loops):
    outer, inner = loops.time_calls("outer"), loops.time_calls("inner")
    loops.run()
    assert (len(outer.seconds), len(inner.seconds)) == (10, 20)
    assert sum(inner.seconds) < sum(outer.seconds) < min(1.1 * sum(inner.seconds), loops.time)


def test_what_is_no_function_is_refused(loops):
    with pytest.raises(InputError, match="not a function"):
        loops.time_calls("datum")
    with pytest.raises(InputError, match="start_profile"):
        loops.profile()


def test_a_tick_is_twelve_cycles_from_its_handler():
    machine = Machine.from_system("tzm-native")
    machine.run("20ms")
    latency = machine.time_interrupt(-1, "SysTick_Handler")
    duration = machine.time_calls("SysTick_Handler")
    machine.run("20ms")
    assert len(latency.seconds) == len(duration.seconds) == 20
    assert all(12 <= round(seconds * 50e6) <= 20 for seconds in latency.seconds)


@pytest.mark.parametrize("system", ["tzm-amp", "tzm-multi", "urtz-shared-uart"])
def test_watching_changes_no_cycle(system):
    def outcome(watched):
        machine = Machine.from_system(system)
        machine.run("5ms")
        if watched:
            machine.start_profile()
        machine.run("45ms")
        tables = machine.statistics()
        return machine.console, tables.cycles.to_dict(), tables.stalls.to_dict()

    assert outcome(True) == outcome(False)


def test_a_task_is_told_from_a_guest_at_the_same_address():
    machine = Machine.from_system("urtz-shared-uart")
    machine.start_profile()
    machine.run("50ms")
    mains = machine.profile().functions.query("function == 'main' and image != 'hypervisor'")
    assert set(zip(mains.image, mains.world, strict=True)) == {
        ("first", "non-secure"),
        ("second", "non-secure"),
        ("driver", "secure"),
    }
