"""Seeded programs: against QEMU, against themselves under interrupts, and as plain garbage."""

import random
import struct

import pytest
from a64_instructions import GROUPS, sequences, words
from juno_images import SCRATCH

import random_instructions as generator
from case_images import numbers, seeds
from twoworlds import load_board

SEQUENCES = 100
TIMING = pytest.mark.parametrize("timing", [True, False], ids=["timed", "untimed"])


@pytest.fixture(scope="module", params=seeds(1, 8))
def seed(request):
    return request.param


@pytest.fixture(scope="module", params=GROUPS)
def program(request, seed, image, tmp_path_factory):
    bodies = sequences(seed, GROUPS[request.param], SEQUENCES, length=30)
    source = tmp_path_factory.mktemp("random") / f"{request.param}.c"
    source.write_text(generator.source(seed, bodies, fpu=True))
    return image(source), bodies


def test_instructions_compute_as_on_qemu(program):
    built, bodies = program
    theirs = numbers(built.line_on_qemu("sequences"))
    assert len(set(theirs)) > 400
    generator.assert_same_results(bodies, numbers(built.line("sequences")), theirs)


@TIMING
def test_interrupts_change_no_result(program, timing):
    built, bodies = program
    interrupted = numbers(built.line("sequences", timing=timing, gap_mask=7 if timing else 1))
    assert interrupted[-1] > 5 * SEQUENCES
    calm = numbers(built.line("sequences", timing=False))
    generator.assert_same_results(bodies, interrupted, calm)


def test_any_encoding_does_what_it_does_on_qemu(image, seed, tmp_path):
    bodies = words(seed, SEQUENCES, length=30)
    source = tmp_path / "words.c"
    source.write_text(generator.source(seed, bodies, fpu=True))
    ours, theirs = image(source).line("sequences"), image(source).line_on_qemu("sequences")
    generator.assert_same_results(bodies, numbers(ours), numbers(theirs))


@TIMING
@pytest.mark.parametrize("tiny", [True, False], ids=["tiny", "stock"])
def test_four_cores_lose_nothing_in_shared_lines(image, seed, timing, tiny):
    sizes = {"l1.data.size": "8KiB", "l2.size": "128KiB", "tlb.micro": 2}
    options = {"board": load_board("juno", sizes) if tiny else None, "timing": timing}
    built = image("special/random_sharing.c")
    assert built.line("sharing", seed=seed, turns=3000, **options) == "0 0 1"


def outcome(machine, seconds):
    """How many rounds the firmware began, and the state in which it left the machine."""
    while machine.time < seconds:
        before = machine.time
        if machine.run("500us") == "exit":  # the watchdog ends a lock-up
            break
        assert machine.time > before
    rounds = int.from_bytes(machine.variable("rounds"), "little")
    return rounds, machine.time, machine.registers("cpu0")


def garbage(rng):
    """Few random words are instructions, and any other ends a round, so most get a likely top."""
    tops = [
        0x0B,
        0x0E,
        0x1E,
        0x35,
        0x3D,
        0x4C,
        0x4E,
        0x6E,
        0x88,
        0x91,
        0x9B,
        0xA9,
        0xC8,
        0xF8,
        0xF9,
    ]
    words = [
        rng.choice([rng.choice(tops) << 24, rng.choice(tops) << 24, rng.getrandbits(8) << 24])
        | rng.getrandbits(24)
        for _ in range(0x4000)
    ]
    words[::16] = [0xD500_0000 | rng.getrandbits(22) for _ in words[::16]]
    return struct.pack(f"<{len(words)}I", *words)


@pytest.mark.parametrize("number", seeds(2, 40))
def test_garbage_runs_safely_and_repeatably(image, number):
    def run():
        built = image("special/random_code.c")
        machine = built.machine("random_code", timing=number % 2 == 0, seed=number << 24)
        machine.write(SCRATCH, garbage(random.Random(number)))
        return outcome(machine, 0.002 if number % 2 == 0 else 0.0005)

    first = run()
    assert first[0] > 200
    assert run() == first


@pytest.mark.parametrize("case", ["system_registers", "devices"])
@pytest.mark.parametrize("number", seeds(2, 40))
def test_garbage_in_registers_is_harmless_to_the_host(image, case, number):
    def run():
        timing = number % 2 == 0
        machine = image("special/random_traffic.c").machine(case, timing=timing, seed=number << 24)
        return outcome(machine, 0.01 if timing else 0.0005)

    first = run()
    assert first[0] > 200
    assert run() == first
