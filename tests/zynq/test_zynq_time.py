"""Clocks, sleep, the moment of an interrupt, and runs that are cut into slices."""

import itertools

import pytest

from case_images import numbers, stock_board

OBSERVED = "special/observed.c"
TIMING = pytest.mark.parametrize("timing", [True, False], ids=["timed", "untimed"])


@pytest.mark.parametrize(("multiplier", "divisor"), [(26, 2), (24, 2), (26, 4), (32, 2)])
def test_the_pll_sets_the_speed(image, multiplier, divisor):
    def spin(turns):
        settings = {"multiplier": multiplier, "divisor": divisor, "turns": turns}
        machine = image(OBSERVED).finished("change_speed_and_spin", **settings)
        return numbers(machine.console.partition(":")[2])[0], machine.time

    (few, short), (many, long) = spin(100_000), spin(900_000)
    assert (many - few) / (long - short) == pytest.approx(50e6 * multiplier / divisor, rel=0.002)


def test_sleep_is_counted_as_such(image):
    machine = image(OBSERVED).finished("sleep_for_half_a_second")
    assert machine.time == pytest.approx(0.5, rel=0.001)
    usage = machine.statistics().cycles
    assert usage.instructions.sum() < 10_000
    assert list(usage[usage.state == "asleep"].cycles) == pytest.approx([325e6] * 2, rel=0.001)


@TIMING
@pytest.mark.parametrize("state", ["arm", "thumb"])
def test_an_interrupt_is_taken_where_it_falls_due(image, state, timing):
    """One tick is two cycles, and so two instructions; the timer's phase may shift that by one.

    An interrupt lets the instructions in the issue queue finish, and that queue empties between
    the blocks of a long run.
    """
    queue = stock_board("zynq7000").parameters()["pipeline.issue_queue"] if timing else 0
    progress = numbers(image(OBSERVED).line(f"sweep_in_{state}_state", timing=timing))
    offsets = [done - 2 * ticks for ticks, done in enumerate(progress, start=100)]
    assert len(offsets) == 200
    assert progress == sorted(progress)
    assert max(offsets) - min(offsets) <= 1 + queue
    assert sum(offset >= max(offsets) - 1 for offset in offsets) > 170
    assert abs(offsets[0]) < 30


@TIMING
def test_slices_change_nothing(image, timing):
    def outcome(slices):
        machine = image(OBSERVED).machine("busy_cores", timing=timing)
        for length in itertools.cycle(slices):
            if machine.run(length) == "exit":
                break
            assert machine.time < 0.1
        statistics = machine.statistics()
        tables = [t.to_dict() for t in (statistics.cycles, statistics.stalls, statistics.caches)]
        return machine.console, machine.time, machine.registers("cpu1"), tables

    whole = outcome(["1s"])
    total, interrupts, _ = numbers(whole[0].partition(":")[2])
    assert total == 6000
    assert interrupts > 20
    assert outcome(["1us"]) == whole
    assert outcome(["7us", "2us", "113us"]) == whole
