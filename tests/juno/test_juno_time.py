"""Clocks, sleep, the moment of an interrupt, and runs that are sliced or watched."""

import itertools

import pytest

from case_images import numbers
from twoworlds import load_board

OBSERVED = "special/observed.c"
TIMING = pytest.mark.parametrize("timing", [True, False], ids=["timed", "untimed"])
CYCLES_PER_TICK = 20_000 / 1429  # periods are whole picoseconds


def notes(machine):
    return numbers(machine.console.partition(":")[2])


@TIMING
@pytest.mark.parametrize("megahertz", [450, 700])
def test_the_core_and_the_counter_keep_their_clocks(image, megahertz, timing):
    board = load_board("juno", {"clocks.cpu": f"{megahertz}MHz"})

    def spin(turns):
        options = {"board": board, "timing": timing, "turns": turns}
        machine = image(OBSERVED).finished("spin_and_read_the_clocks", **options)
        return *notes(machine), machine.time

    cycles, ticks, seconds = (b - a for a, b in zip(spin(100_000), spin(900_000), strict=True))
    assert cycles / seconds == pytest.approx(megahertz * 1e6, rel=0.003)
    assert ticks / seconds == pytest.approx(50e6, rel=0.003)
    assert cycles == pytest.approx(800_000 * (1 if timing else 2), abs=10)


def test_sleep_is_counted_as_such(image):
    machine = image(OBSERVED).finished("sleep_for_half_a_second")
    assert machine.time == pytest.approx(0.5, rel=0.001)
    usage = machine.statistics().cycles
    assert usage.instructions.sum() < 10_000
    asleep = usage.query("core == 0 and state == 'asleep'").cycles.sum()
    assert asleep == pytest.approx(350e6, rel=0.001)


@TIMING
def test_an_interrupt_is_taken_where_it_falls_due(image, timing):
    noted = numbers(image(OBSERVED).line("sweep", timing=timing))
    cycles, deadlines = noted[::2], noted[1::2]
    assert len(cycles) == 100
    offsets = [c - CYCLES_PER_TICK * d for c, d in zip(cycles, deadlines, strict=True)]
    assert max(offsets) - min(offsets) < 1


def outcome(machine, slices):
    for length in itertools.cycle(slices):
        if machine.run(length) == "exit":
            break
        assert machine.time < 0.1
    statistics = machine.statistics()
    tables = [t.to_dict() for t in (statistics.cycles, statistics.stalls, statistics.caches)]
    return machine.console, machine.time, machine.registers("cpu3"), tables


@TIMING
def test_neither_slices_nor_watchers_change_anything(image, timing):
    whole, fine, uneven, watched = (
        image(OBSERVED).machine("busy_cores", timing=timing) for _ in range(4)
    )
    expected = outcome(whole, ["1s"])
    total, interrupts, _ = notes(whole)
    assert total == 4000
    assert interrupts >= 40
    assert outcome(fine, ["1us"]) == expected
    assert outcome(uneven, ["7us", "2us", "113us"]) == expected
    watched.start_profile()
    watched.record(functions=True)
    calls = watched.time_calls("tick")
    assert outcome(watched, ["1s"]) == expected
    assert len(calls.seconds) == interrupts


def test_every_cycle_is_accounted_for(image):
    machine = image(OBSERVED).machine("busy_cores")
    machine.start_profile()
    assert machine.run("1s") == "exit"
    statistics, profile = machine.statistics(), machine.profile()
    hertz = 700e6
    for core in range(4):
        own = statistics.cycles.query(f"core == {core}")
        assert own.cycles.sum() == pytest.approx(machine.time * hertz, abs=500)
        awake = own.query("state != 'asleep'")
        issuing = awake.cycles.sum() - statistics.stalls.query(f"core == {core}").cycles.sum()
        assert 0.5 <= issuing / awake.instructions.sum() < 3
    assert profile.stalls.cycles.sum() == statistics.stalls.cycles.sum() > 0


def test_without_timing_an_instruction_is_a_cycle(image):
    statistics = image(OBSERVED).finished("sweep", timing=False).statistics()
    awake = statistics.cycles.query("state != 'asleep'")
    assert awake.cycles.sum() == pytest.approx(awake.instructions.sum(), rel=0.001)
    assert statistics.stalls.cycles.sum() == 0
