"""Every case prints what its source expects; those in compared/, as on QEMU."""

import pytest
from juno_images import HERE

from case_images import cases_in

COMPARED = pytest.mark.parametrize(("source", "case", "expected"), cases_in(HERE / "compared"))
TIMING = pytest.mark.parametrize("timing", [True, False], ids=["timed", "untimed"])


@COMPARED
def test_on_qemu(image, source, case, expected):
    assert image(source).line_on_qemu(case) == expected


@TIMING
@COMPARED
def test_as_on_qemu(image, source, case, expected, timing):
    assert image(source).line(case, timing=timing) == expected


@TIMING
@pytest.mark.parametrize(("source", "case", "expected"), cases_in(HERE / "alone"))
def test_beyond_qemu(image, source, case, expected, timing):
    assert image(source).line(case, timing=timing) == expected
