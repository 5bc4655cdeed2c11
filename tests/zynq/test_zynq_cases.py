"""Every case prints what its source expects; those in compared/, as on QEMU."""

import pytest
from zynq_images import HERE

from case_images import cases_in

COMPARED = pytest.mark.parametrize(("source", "case", "expected"), cases_in(HERE / "compared"))


@COMPARED
@pytest.mark.parametrize("state", ["arm", pytest.param("thumb", marks=pytest.mark.full)])
def test_on_qemu(image, source, case, expected, state):
    assert image(source, state).line_on_qemu(case) == expected


@COMPARED
@pytest.mark.parametrize(("state", "timing"), [("arm", True), ("thumb", False)])
def test_as_on_qemu(image, source, case, expected, state, timing):
    assert image(source, state).line(case, timing=timing) == expected


@pytest.mark.parametrize("timing", [True, False], ids=["timed", "untimed"])
@pytest.mark.parametrize(("source", "case", "expected"), cases_in(HERE / "alone"))
def test_beyond_qemu(image, source, case, expected, timing):
    assert image(source).line(case, timing=timing) == expected
