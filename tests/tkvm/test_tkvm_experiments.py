"""The experiments of the Juno's two papers."""

import pytest

import twoworlds
from twoworlds._experiment import published

NAMES = ("dual-os", "tkvm")


def test_a_quick_run_times_the_world_switch_and_all_three_designs(tmp_path):
    results = twoworlds.reproduce(*NAMES, quick=True)
    rows = results.rows.set_index("id")["simulated"]
    least, mean = (rows[f"dual-os-switch/world_switch/{name}"] for name in ("min", "mean"))
    assert 500 < least <= mean < 1.05 * least
    for name in ("rtos_only_has_no_monitor", "the_monitor_is_shorter", "rtos_only_is_the_fastest"):
        assert rows[f"tkvm-fiq/ordering/secure/{name}"] == 1
    assert len(results["tkvm-fiq"].samples) == 600
    results.save(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert all(words in page for words in ("Spyridakis", "Paolino", "uncalibrated"))


@pytest.mark.full
def test_a_full_run_has_every_published_row():
    rows = twoworlds.reproduce(*NAMES).rows.set_index("id")["simulated"]
    expected = published()["id"]
    assert set(expected[expected.str.startswith(NAMES)]) <= set(rows.index)
    paths = ("guest_smc", "world_switch/in_a_loop", "world_switch")
    guest, warm, cold = (rows[f"dual-os-switch/{path}/mean"] for path in paths)
    assert warm < cold
    assert rows["tkvm-request/guest_to_secure/mean"] == pytest.approx(guest + cold)
    assert rows["dual-os-switch/guest_smc/min"] + warm < rows["tkvm-request/forwarded/mean"]
