"""The quick runs of the two experiments that need no Linux."""

import pytest

import twoworlds
from twoworlds._experiment import published


def quick(name):
    result = twoworlds.reproduce(name, quick=True)[name]
    rows = result.rows.set_index("id")["simulated"]
    expected = published()["id"]
    assert set(expected[expected.str.startswith(name)]) <= set(rows.index)
    assert "the bare-metal guest" in set(result.samples["guest"])
    assert result.figure().axes
    return rows.rename(lambda row: row.removeprefix(f"{name}/"))


def test_a_requests_phases_add_up_to_what_the_guest_times():
    us = quick("nizza-request")
    phases = us[["exit", "to_vmm", "from_vmm", "entry"]].sum()
    assert phases < us["round_trip"] < phases + 0.3
    assert us["handling_min"] == us["handling/interrupts"] < us["handling/serial"]


@pytest.mark.full
def test_latencies_rank_as_in_the_paper():
    us = quick("nizza-latency")
    for cases in (
        ("secure/alone", "secure/normal_world", "secure/flooder", "secure/normal_flooder"),
        ("secure/normal_world", "normal/alone", "normal/flooder"),
    ):
        means = [us[f"{case}/mean"] for case in cases]
        assert means == sorted(set(means))
