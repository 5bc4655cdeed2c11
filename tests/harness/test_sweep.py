import csv
import os
import shutil
import signal
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pytest
from distributed import Client, LocalCluster

from twoworlds import InputError, _measure, _runner, load_system, sweep

SYSTEM = """
board = "musca-a"
measure = { warm_up = "2ms", time = "2ms" }

[partitions.app]
world = "secure"
os = "bare-metal"
sources = ["app.c"]
defines = { MODE = 0 }
code = { memory = "esram", size = "8KiB" }
data = { memory = "isram0", size = "8KiB" }
marks.turns = { counter = "turns" }
"""
SOURCE = """
#include "guest.h"
volatile uint32_t turns;
_Static_assert(MODE != 1, "not this mode");
int main(void) {
    if (MODE == 2) __asm__("cpsid f; udf #0");
    for (;;) turns++;
}
"""
WAITS = "memories.isram0.wait_states"
MODE = "partitions.app.defines.MODE"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return tmp_path_factory.mktemp("project")


@pytest.fixture
def points(project, monkeypatch):
    """The folder of finished points, empty. The tests share their compiled objects."""
    monkeypatch.setenv("TWOWORLDS_CACHE", str(project / "cache"))
    shutil.rmtree(project / "cache" / "points", ignore_errors=True)
    return project / "cache" / "points"


@pytest.fixture
def system(project, points):
    (project / "app.c").write_text(SOURCE)
    (project / "system.toml").write_text(SYSTEM)
    return project / "system.toml"


def read_rows(folder):
    with (folder / "sweep.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def start(*arguments):
    command = [sys.executable, "-m", "twoworlds", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def start_sweep(system, out, *options):
    """Eight points, each long enough to be caught in the middle."""
    vary = ("--vary", f"{WAITS}=0,1,2,3,4,5,6,7", "--set", "measure.time=100ms")
    return start("sweep", system, *vary, "--out", out, *options)


def wait_until(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def assert_whole(folder):
    """A turn reads and writes the counter, so each wait state adds the same cycles."""
    rows = read_rows(folder)
    assert [row["status"] for row in rows] == ["ok"] * 8
    cycles = [50e6 / float(row["turns.rate"]) for row in rows]
    assert np.diff(cycles[1:]) == pytest.approx(2, abs=0.01)


def test_a_grid_gives_a_row_for_each_point(system):
    seen = []
    vary = {"clocks.main": ["50MHz", "100MHz"], WAITS: np.arange(2)}
    table = sweep(system, vary, on_progress=lambda done, total: seen.append((done, total)))
    assert table[list(vary)].to_numpy().tolist() == [
        ["50MHz", 0], ["50MHz", 1], ["100MHz", 0], ["100MHz", 1]
    ]  # fmt: skip
    slow, slower, fast, _ = table["turns.rate"]
    assert slower < slow == pytest.approx(fast / 2, rel=1e-3)
    assert seen == [(done, 4) for done in range(5)]


def test_points_are_cached_by_content(system, points, monkeypatch):
    def cached(settings):
        return sweep(load_system(system, settings), {WAITS: [1]}).attrs["cached"]

    assert [cached({}), cached({})] == [0, 1]
    assert cached({"partitions.app.code.size": 0x2000, "measure.time": "2000us"})
    assert cached({"partitions.app.marks.turns.budget.rate": "1GHz"})
    assert not cached({"measure.time": "3ms"})
    assert not cached({"partitions.app.marks": None})
    assert not cached({"bridge.cycles": 6})
    for entry in points.iterdir():
        entry.write_text('{"metrics": {')
    assert [cached({}), cached({})] == [0, 1]
    system.with_name("app.c").write_text(SOURCE.replace("turns++", "turns += 2"))
    assert [cached({}), cached({})] == [0, 1]
    monkeypatch.setattr(_measure, "simulator_digest", lambda: "another build")
    assert not cached({})


def test_a_failed_point_costs_only_its_row(system):
    table = sweep(system, {MODE: [1, 2, "three", 0]})
    assert list(table["status"]) == ["failed", "failed", "failed", "ok"]
    causes = ["not this mode", "locked up", "valid integer"]
    assert all(map(str.__contains__, table["problem"], causes))
    assert list(table["turns.rate"].notna()) == [False, False, False, True]


def test_a_point_that_kills_its_process_costs_only_its_row(system, monkeypatch):
    def simulate(job):
        if job.board.parameters()[WAITS] == 1:
            os.kill(os.getpid(), signal.SIGKILL)
        return _measure.simulate(job)

    monkeypatch.setattr(_runner, "simulate", simulate)  # the workers are forked
    table = sweep(system, {WAITS: range(5)})
    assert list(table["status"]) == ["ok", "failed", "ok", "ok", "ok"]
    assert "died" in table["problem"][1]


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        ({WAITS: range(10**12)}, "1,000,000,000,000 points, and the limit is 10,000"),
        ({f"key{n}": [1, 2] for n in range(60)}, "the limit is"),
        ({WAITS: []}, "a list of values"),
        ({"clocks.main": "50MHz"}, "a list of values"),
        ({"clocks.mian": ["50MHz", "60MHz"]}, "did you mean 'main'"),
    ],
)
def test_a_bad_grid_is_refused(system, vary, cause):
    with pytest.raises(InputError, match=cause):
        sweep(system, vary)


def test_the_command_keeps_values_as_typed_and_fails_on_a_blown_budget(cli, system, tmp_path):
    budgets = '{rate="1kHz"},{ rate = "1GHz" },=1+1,@A1,-1'
    result = cli(
        "sweep", system, "--out", ".",
        "--vary", f"partitions.app.marks.turns.budget={budgets}",
        "--vary", "partitions.app.data.size=0x2000",
        "--vary", 'cflags=["-DA","-DB"]',
    )  # fmt: skip
    assert result.returncode == 1
    assert "MHz, under its budget of 1000 MHz" in result.stderr
    assert [list(row.values())[:4] for row in read_rows(tmp_path)] == [
        [budget, "0x2000", '["-DA","-DB"]', status]
        for budget, status in {
            '{rate="1kHz"}': "ok",
            '{ rate = "1GHz" }': "over budget",
            "'=1+1": "failed",
            "'@A1": "failed",
            "-1": "failed",
        }.items()
    ]


def test_a_killed_sweep_resumes(system, points, tmp_path):
    with start_sweep(system, tmp_path) as first:
        wait_until(lambda: any(points.glob("*.json")))
        first.kill()
        first.communicate(timeout=60)  # which ends only when its workers have gone too
    finished = len(list(points.glob("*.json")))
    assert finished < 8
    assert not list(tmp_path.iterdir())
    with start_sweep(system, tmp_path) as second:
        assert f"8 points, {finished} from the cache" in second.communicate()[0]
    assert second.returncode == 0
    assert_whole(tmp_path)


@pytest.fixture
def cluster():
    """With two workers, which have no compiler on their path, and a cache that they cannot make."""
    apart = os.environ | {"PATH": "", "TWOWORLDS_CACHE": os.devnull}
    cluster = LocalCluster(
        n_workers=0, host="127.0.0.1", scheduler_port=0, dashboard_address=None, protocol="tcp",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )  # fmt: skip
    address = cluster.scheduler_address
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host=127.0.0.1"]
    command += ["--no-nanny", "--no-dashboard", "--dashboard-address=127.0.0.1:0", "--nthreads=1"]
    workers = [subprocess.Popen([*command, f"--name={n}"], env=apart) for n in ("a", "b")]
    try:
        with cluster, Client(cluster) as client:
            client.wait_for_workers(2, timeout=120)
            yield cluster, workers
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()


def lose_a_worker(cluster, points, start):
    """Kills one at its work, while a command runs, which has to succeed."""
    local, workers = cluster
    victim = next(w for w in local.scheduler.workers.values() if w.name == "a")
    with start("--scheduler", local.scheduler_address) as process:
        wait_until(lambda: any(points.glob("*.json")) and victim.processing)
        workers[0].kill()
        output = process.communicate(timeout=300)[0]
    assert process.returncode == 0, output
    assert [worker.name for worker in local.scheduler.workers.values()] == ["b"]


def test_a_cluster_outlives_a_worker(system, points, cluster, tmp_path):
    lose_a_worker(cluster, points, partial(start_sweep, system, tmp_path))
    assert_whole(tmp_path)


@pytest.mark.full
def test_a_cluster_explores_as_this_computer_does(system, points, cluster, tmp_path):
    explore = partial(start, "explore", system, "--layouts=8", "--no-vary-board", "--out")
    lose_a_worker(cluster, points, partial(explore, tmp_path / "there"))
    shutil.rmtree(points)
    with explore(tmp_path / "here") as process:
        process.communicate(timeout=300)
    here, there = ((tmp_path / name / "layouts.csv").read_text() for name in ("here", "there"))
    assert here == there
    assert len(here.splitlines()) == 1 + 8
