"""Seeded programs: against QEMU, against themselves under interrupts, and as plain garbage."""

import random

import pytest

import random_instructions as generator
from case_images import numbers

SEQUENCES = 100
INTEGER = generator.INTEGER + generator.ARMV8_INTEGER
GROUPS = {
    "integer": INTEGER,
    "dsp_cpu1": INTEGER + 3 * generator.DSP,
    "floating_cpu1": INTEGER + 4 * (generator.FLOATING + generator.ARMV8_FLOATING),
}


@pytest.fixture(scope="module", params=[(g, seed) for g in GROUPS for seed in (1, 2)], ids=str)
def program(request, image, tmp_path_factory):
    group, seed = request.param
    bodies = generator.sequences(seed, GROUPS[group], SEQUENCES, length=30)
    source = tmp_path_factory.mktemp("random") / f"seed{seed}_{group}.c"
    source.write_text(generator.source(seed, bodies, fpu="floating" in group))
    return image(source), bodies


def test_instructions_compute_as_on_qemu(program):
    built, bodies = program
    ours = numbers(built.line("sequences"))
    assert len(set(ours)) > 500
    generator.assert_same_results(bodies, ours, numbers(built.line_on_qemu("sequences")))


@pytest.mark.parametrize("timing", [True, False], ids=["timed", "untimed"])
def test_interrupts_change_no_result(program, timing):
    built, bodies = program
    # The longest gap must outlast a return, which is slow on CPU1.
    gap = (601 if "cpu1" in built.elf.stem else 101) if timing else 23
    interrupted = numbers(built.line("sequences", timing=timing, longest_gap=gap))
    assert interrupted[-1] > 5 * SEQUENCES
    generator.assert_same_results(
        bodies, interrupted, numbers(built.line("sequences", timing=False))
    )


@pytest.mark.parametrize("seed", range(24))
def test_exceptions_run_in_the_order_of_qemu(image, seed):
    built = image("special/random_exceptions.c")
    ours = built.line("random_exceptions", seed=seed).split()
    assert len(ours) >= 1500
    assert ours == built.line_on_qemu("random_exceptions", seed=seed).split()


@pytest.mark.parametrize("timing", [True, False], ids=["timed", "untimed"])
@pytest.mark.parametrize("seed", range(4))
def test_garbage_runs_safely_and_repeatably(image, seed, timing):
    def outcome():
        machine = image("special/random_code.c").machine("random_code", timing=timing)
        rng = random.Random(seed)
        for address in (0x1008_0000, 0x0010_0000):
            machine.write(address, rng.randbytes(0x2000))
        machine.run("20ms" if timing else "2ms")
        starts = int.from_bytes(machine.read(machine.address_of("starts"), 4), "little")
        return starts, machine.time, machine.registers("cpu0"), machine.registers("cpu1")

    first = outcome()
    assert first[0] > 200
    assert outcome() == first


@pytest.mark.parametrize("seed", range(8))
def test_garbage_in_registers_is_harmless_to_the_host(image, seed):
    built = image("special/random_registers.c")
    machine = built.machine("random_registers", timing=seed % 2 == 0, seed=seed)
    machine.run("100ms")
    assert int.from_bytes(machine.read(machine.address_of("accesses"), 4), "little") > 200
