"""Seeded programs: against QEMU, against themselves under interrupts, and as plain garbage."""

import pytest
from a64_instructions import GROUPS, sequences

import random_instructions as generator
from case_images import numbers

SEQUENCES = 100
TIMING = pytest.mark.parametrize("timing", [True, False], ids=["timed", "untimed"])


def seeds(quick, total):
    return [pytest.param(n, marks=[pytest.mark.full] * (n >= quick)) for n in range(total)]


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
