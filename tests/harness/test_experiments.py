import hashlib
import json
from pathlib import Path

import nbclient
import nbformat
import pandas as pd
import pytest

import twoworlds
from twoworlds import Machine, load_board
from twoworlds._calibrate import descend
from twoworlds._experiment import published
from twoworlds._lab import Lab
from twoworlds.experiments._tzm import LAYOUTS, TESTS, thread_metric
from twoworlds.experiments.tzm_contention import WINDOWS_MS

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


def test_contention_is_within_every_tolerance():
    rows = twoworlds.reproduce("tzm-contention").rows
    assert len(rows) == 16
    assert (
        list(rows.loc[(rows["simulated"] - rows["published"]).abs() > rows["tolerance"], "id"])
        == []
    )


def test_a_quick_run_writes_every_published_row(cli, tmp_path):
    assert cli("reproduce", "tzm", "zynq", "--quick", "--out", "results").returncode == 0
    folder = tmp_path / "results"
    rows = pd.read_csv(folder / "results.csv").set_index("id")
    expected = published()["id"]
    assert set(expected[expected.str.startswith("tzm-")]) <= set(rows.index)
    assert rows[["simulated", "unit", "kind"]].notna().all().all()
    assert (rows.query("role == 'fit'")["verdict"] == "met").all()

    simulated = rows["simulated"]
    for load in (25, 50, 75, 100):
        assert simulated[f"tzm-starvation/ns_vm/{load}"] == pytest.approx(100 - load, abs=2)
        assert simulated[f"tzm-starvation/amp_ns_vm/{load}"] == pytest.approx(100, abs=0.5)
    latencies = [simulated[f"zynq-memory/ddr/latency/{size}KiB"] for size in (16, 256, 8192)]
    assert latencies == pytest.approx([3, 25, 100], rel=0.1)
    assert simulated["tzm-latency/optimistic/worst"] == simulated["tzm-latency/optimistic/best"]

    manifest = json.loads((folder / "manifest.json").read_text())
    assert {"report.html", "figures/tzm-latency.png", "samples/tzm-latency.csv"} <= manifest[
        "files"
    ].keys()
    for name, digest in manifest["files"].items():
        assert hashlib.sha256((folder / name).read_bytes()).hexdigest() == digest


def test_the_report_keeps_users_text_as_text(edited, tmp_path):
    board = edited("boards/musca-a.toml", "format = 1", "format = 1").rename(tmp_path / "<b>.toml")
    twoworlds.reproduce("tzm-size", board=load_board(board)).save(tmp_path / "out")
    assert "&lt;b&gt;.toml" in (tmp_path / "out" / "report.html").read_text()


def test_the_search_finds_an_integer_minimum_within_its_bounds():
    assert descend(lambda v: (v[0] - 37) ** 2 + abs(v[1] + 5), (90, 4), [[0, 100], [1, 8]]) == (
        37,
        1,
    )


def test_calibration_recovers_a_parameter_and_saves_it(tmp_path):
    fitted = load_board().parameters()["bridge.cycles"]
    board = load_board(
        settings={"bridge.cycles": fitted + 1, "fitted": {"bridge.cycles": [fitted, fitted + 1]}}
    )
    calibration = twoworlds.calibrate(board, quick=True)
    assert calibration.parameters == {"bridge.cycles": fitted}
    assert set(calibration.rows["role"]) == {"fit"}
    calibration.save(tmp_path / "refitted.toml")
    assert load_board(tmp_path / "refitted.toml").parameters() == load_board().parameters()


WINDOWS = [(vm, test, {}, None) for vm in ("native", "ns_vm", "amp_ns_vm") for test in TESTS] + [
    ("amp_s_vm", "basic", {**layout, "optimize": level}, window)
    for layout in LAYOUTS.values()
    for level, window in WINDOWS_MS.items()
]


@pytest.mark.full
@pytest.mark.parametrize(("configuration", "test", "settings", "window"), WINDOWS)
def test_doubling_a_window_changes_no_score(configuration, test, settings, window):
    """With one image, since a longer window's constant can move the code."""
    lab = Lab(None, load_board(), quick=False)
    machine = Machine.from_system(thread_metric(lab, configuration, test, settings, window).system)
    for _ in range(2):
        machine.run("5s", until="\n")
    first, second = (int(line.split()[1]) for line in machine.console.splitlines())
    assert (first + second) / 2 == pytest.approx(first, rel=0.001)


@pytest.mark.parametrize(
    "path",
    [pytest.param(p, marks=() if p.stem == "layouts" else pytest.mark.full) for p in NOTEBOOKS],
    ids=lambda path: path.stem,
)
def test_a_notebook_runs_and_draws(path):
    notebook = nbformat.read(path, as_version=4)
    nbclient.NotebookClient(notebook, timeout=600).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert [output for output in outputs if output.get("name") == "stderr"] == []
