"""The experiments of Martins et al. tests/harness checks which rows a quick run writes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import twoworlds
from twoworlds._experiment import published
from twoworlds._lab import Lab, local_processes
from twoworlds.experiments import urtz_ipc, urtz_latency, urtz_switch


@pytest.fixture(scope="module")
def rows():
    names = ("urtz-switch", "urtz-latency", "urtz-ipc")
    return twoworlds.reproduce(*names, quick=True).rows.set_index("id")


def missed_hardware(rows):
    hardware = rows[rows["kind"] == "hardware"]
    assert len(hardware) > 0
    return list(hardware.index[hardware["verdict"] != "met"])


def test_the_switches_that_flush_are_within_their_tolerances(rows):
    assert missed_hardware(rows) == []


@pytest.mark.parametrize(
    "pattern",
    [
        "urtz-switch/",
        "urtz-latency/.*/mean",
        "urtz-ipc/async/.*/320",
        *(f"urtz-ipc/.*_.*/{operation}/64" for operation in ("send", "one_way", "two_way")),
    ],
)
def test_the_ranking_is_the_papers(rows, pattern):
    ranked = rows[rows.index.str.match(pattern)].dropna(subset="published").sort_values("published")
    assert len(ranked) >= 3
    assert ranked["simulated"].is_monotonic_increasing


def test_the_fewer_ways_a_policy_flushes_the_cheaper_is_a_switch(rows):
    none, no_l2, confined, full = (
        rows["simulated"][f"urtz-switch/{policy}guest_guest"]
        for policy in ("none/", "confined_no_l2/", "confined/", "")
    )
    assert none < no_l2 < confined < full / 2


def test_each_latency_is_put_down_to_the_partition_that_was_running(rows):
    """A sample in the wrong domain would differ from the rest by a whole switch."""
    means = rows.loc[rows.index.str.match("urtz-latency/.*/while_.*/mean"), "simulated"]
    worst = rows.loc[means.index.str.replace("mean", "worst"), "simulated"]
    assert list(worst) == pytest.approx(list(means), abs=3)


def test_a_fit_gets_the_same_maintenance_from_two_runs(rows):
    row, totals = "urtz-switch/maintenance", set()
    with ThreadPoolExecutor(1) as pool:
        lab = Lab(pool, twoworlds.load_board("zynq7000"), quick=True, only=[row])
        lab.on_progress = lambda done, total: totals.add(total)
        assert urtz_switch.run(lab).values["maintenance"] == rows["simulated"][row]
    assert totals == {2}


@pytest.mark.full
def test_a_full_run_has_every_published_row_and_only_the_documented_hardware_misses():
    rows = twoworlds.reproduce("urtz").rows.set_index("id")
    wanted = [row for row in published()["id"] if row.startswith("urtz-")]
    assert rows.loc[wanted, "simulated"].gt(0).all()
    assert rows["unit"].notna().all()
    assert missed_hardware(rows) == [f"urtz-mibench/mean/{p}/loss" for p in ("20ms", "10ms")]


@pytest.mark.full
@pytest.mark.parametrize("experiment", [urtz_switch, urtz_latency, urtz_ipc])
def test_doubling_the_samples_changes_no_mean(experiment):
    with local_processes(None) as pool:
        lab = Lab(pool, twoworlds.load_board("zynq7000"), quick=False)
        once, twice = (experiment.run(lab, n * experiment.SAMPLES).values for n in (1, 2))
    means = [key for key in once if not key.endswith("worst") and "any_time" not in key]
    assert {key: twice[key] for key in means} == pytest.approx(
        {key: once[key] for key in means}, rel=0.01
    )
