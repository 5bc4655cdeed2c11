"""The layout explorer on the Zynq."""

import pytest

import twoworlds
from twoworlds._explore.trial import Bench, Goal
from twoworlds._explore.zynq import ZynqSpace
from twoworlds._measure import evaluate

# Its table is larger than L1, so that it needs the L2, or the OCM.
WALKER = """
volatile unsigned passes, table[12 * 1024];

__attribute__((noinline)) void walk(void) {
    for (unsigned n = 0; n < sizeof table / sizeof table[0]; n += 8) table[n] += n;
}

int main(void) {
    for (;; passes++) walk();
}
"""
SYSTEM = """
board = "zynq7000"
hypervisor = "urtzvisor"
measure = { warm_up = "12ms", time = "20ms" }

[partitions.walker]
sources = ["walker.c"]
budget = "1500us"
marks.passes = { counter = "passes" }

[partitions.other]
program = "hello"
budget = "500us"
"""


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    folder = tmp_path_factory.mktemp("walker")
    (folder / "walker.c").write_text(WALKER)
    (folder / "system.toml").write_text(SYSTEM)
    return twoworlds.load_system(folder / "system.toml")


def test_a_guest_in_the_ocm_is_faster_without_an_l2_to_flush(system):
    space = ZynqSpace(system, system._design, "walker")
    picks = [space.own, space.own | {"l2_ways": "0", "walker.data": "ocm", "walker.hot": "ocm"}]
    layouts = [(pick, system.with_settings(space.settings(pick))) for pick in picks]
    goal = Goal.of(system, None)
    ddr, ocm = Bench(space, goal, None).try_out(layouts, lambda *_: None)
    assert ddr.error == ocm.error == ""
    assert goal.throughput(ocm.worst) > 1.1 * goal.throughput(ddr.worst)
    thrashed = ddr.attacks["cache"].evaluation.table("function_stalls").query("image == 'other'")
    assert thrashed["cycles"].sum() > 1e6
    assert ocm.fast_memory - ddr.fast_memory == 52 << 10
    assert "ocm" in set(ocm.stalls(ocm.real)["port"]) - set(ddr.stalls(ddr.real)["port"])


@pytest.mark.full
def test_segments_are_timed_alike(system):
    moved = system.with_settings({"partitions.walker.segment": 5})
    assert evaluate(moved).metrics == pytest.approx(evaluate(system).metrics, rel=1e-3)


@pytest.mark.full
def test_the_best_layout_beats_the_file_s_and_runs_as_it_stands(system, tmp_path):
    found = twoworlds.explore(system, layouts=12, vary_board=False)
    found.save(tmp_path)
    rows = found.layouts
    assert {"ocm", "ddr"} == set(rows["walker.data"])
    assert len(set(rows["l2_ways"])) > 1
    assert rows["throughput_worst"][0] > 1.05 * rows.query("as_in_file")["throughput_worst"].item()
    best = evaluate(twoworlds.load_system(tmp_path / "best.toml"))
    assert best.metrics["passes.rate"] == rows["throughput_real"][0]
