"""Seeded programs: against QEMU, against themselves under interrupts, and as plain garbage."""

import random

import pytest
from a9_instructions import GROUPS
from zynq_images import SCRATCH

import random_instructions as generator
from case_images import numbers, seeds

SEQUENCES = 100
TIMING = pytest.mark.parametrize("timing", [True, False], ids=["timed", "untimed"])


@pytest.fixture(scope="module", params=seeds(1, 8))
def seed(request):
    return request.param


@pytest.fixture(scope="module", params=GROUPS)
def program(request, seed, image, tmp_path_factory):
    state, forms = GROUPS[request.param]
    bodies = generator.sequences(seed, forms, SEQUENCES, length=30, thumb=state == "thumb")
    source = tmp_path_factory.mktemp("random") / f"{request.param}.c"
    source.write_text(generator.source(seed, bodies, fpu=True))
    return image(source, state), bodies


def test_instructions_compute_as_on_qemu(program):
    built, bodies = program
    ours = numbers(built.line("sequences"))
    assert len(set(ours)) > 500
    generator.assert_same_results(bodies, ours, numbers(built.line_on_qemu("sequences")))


@TIMING
def test_interrupts_change_no_result(program, timing):
    built, bodies = program
    interrupted = numbers(built.line("sequences", timing=timing, gap_mask=127 if timing else 15))
    assert interrupted[-1] > 5 * SEQUENCES
    calm = numbers(built.line("sequences", timing=False))
    generator.assert_same_results(bodies, interrupted, calm)


def outcome(machine, seconds):
    """How many rounds the firmware began, and the state in which it left the machine."""
    while machine.time < seconds:
        before = machine.time
        # The watchdog ends a lock-up, but nothing ends a lockdown.
        if machine.run("1ms") in ("exit", "lockdown"):
            break
        assert machine.time > before
    rounds = int.from_bytes(machine.read(machine.address_of("rounds"), 4), "little")
    return rounds, machine.time, machine.registers("cpu0"), machine.registers("cpu1")


@pytest.mark.parametrize("number", seeds(4, 40))
def test_garbage_runs_safely_and_repeatably(image, number):
    def run():
        built = image("special/random_code.c")
        machine = built.machine("random_code", timing=number % 2 == 0, seed=number)
        machine.write(SCRATCH, random.Random(number).randbytes(0x10000))
        return outcome(machine, 0.002)

    first = run()
    assert first[0] > 200
    assert run() == first


@pytest.mark.parametrize("case", ["coprocessors", "devices"])
@pytest.mark.parametrize("number", seeds(4, 40))
def test_garbage_in_registers_is_harmless_to_the_host(image, case, number):
    def run():
        timing = number % 2 == 0
        machine = image("special/random_traffic.c").machine(case, timing=timing, seed=number)
        return outcome(machine, 0.03 if timing else 0.002)

    first = run()
    assert first[0] > 200
    assert run() == first
