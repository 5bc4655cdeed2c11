"""Every case prints what its source expects; those in compared/, as on QEMU."""

import re

import pytest
from core_images import HERE, summary

from case_images import cases_in

MANUAL = (HERE.parents[1] / "docs" / "qemu.md").read_text()
# The manual's table gives each case on which QEMU differs, and what QEMU prints for it.
DIFFERENCES = dict(re.findall(r"^\| `(\w+)` \| `([^`]*)` \|", MANUAL, re.MULTILINE))


@pytest.mark.parametrize(("source", "case", "expected"), cases_in(HERE / "compared"))
def test_as_on_qemu(image, source, case, expected):
    ours, theirs = image(source).line(case), image(source).line_on_qemu(case)
    assert summary(ours) == expected, theirs
    if case in DIFFERENCES:
        assert theirs != ours
        assert summary(theirs) == DIFFERENCES[case]
    else:
        assert ours == theirs, theirs


@pytest.mark.parametrize("timing", [True, False], ids=["timed", "untimed"])
@pytest.mark.parametrize(("source", "case", "expected"), cases_in(HERE / "alone"))
def test_beyond_qemu(image, source, case, expected, timing):
    assert summary(image(source).line(case, timing=timing)) == expected


def test_the_manual_lists_only_cases_that_exist():
    assert DIFFERENCES
    assert set(DIFFERENCES) <= {case.values[1] for case in cases_in(HERE / "compared")}


def without_idle_dcrs(line):
    """DCRS means nothing over Non-secure code, where QEMU keeps a forged 0 and we restore the 1."""
    token = int(re.search(r"lr=(\w+)", line)[1], 16)
    return line if token & 0x40 else line.replace(f"lr={token:x}", f"lr={token | 0x20:x}")


@pytest.mark.parametrize("scene", range(16))
def test_each_forged_bit_of_exc_return_ends_as_on_qemu(image, scene):
    built = image("special/forged_returns_cpu1.c")
    assert "UNDEFINSTR" in built.line("forged_return", scene=scene, flipped=0)
    for bit in range(7):
        forgery = {"scene": scene, "flipped": 1 << bit}
        theirs = without_idle_dcrs(built.line_on_qemu("forged_return", **forgery))
        assert built.line("forged_return", **forgery) == theirs, forgery
