"""The layout explorer. notebooks/layouts.ipynb is a test of it too."""

import html
from itertools import product

import pandas as pd
import pytest

import twoworlds
from twoworlds import InputError, load_board, load_system
from twoworlds._explore.musca import MuscaSpace
from twoworlds._explore.sensitivity import changes
from twoworlds._explore.trial import Bench, Goal

# Table II of Pinto et al., in the order of their losses in Fig. 8.
PARTS = ["s_vm.code", "s_vm.data", "ns_vm.code", "ns_vm.data"]
PAPER = [
    ("isram1", "isram0", "esram", "isram3"),
    ("esram", "isram0", "esram", "isram3"),
    ("esram", "isram0", "qspi", "isram3"),
    ("qspi", "isram0", "qspi", "isram0"),
]
BANK = {"base": 0x2002_0000, "size": "32KiB", "port": "extra"}
ALONE = """
board = "musca-a"
measure = { warm_up = "2ms", time = "1ms" }

[partitions.only]
world = "secure"
os = "bare-metal"
sources = ["count.c"]
code = { memory = "qspi", size = "4KiB" }
data = { memory = "isram0", size = "4KiB" }
marks.turns = { counter = "turns", budget = { rate = "1MHz" } }
"""
COUNT = "volatile unsigned turns;\nint main(void) { for (;;) turns++; }\n"
FEW_BANKS = {f"memories.{name}": None for name in ("esram", "isram2", "isram3")}


def space_of(settings=None):
    system = load_system("tzm-amp", settings)
    return MuscaSpace(system, system._design, "s_vm")


@pytest.fixture(scope="module")
def space():
    return space_of()


@pytest.fixture
def small(tmp_path):
    folder = tmp_path / "<b>mine & co"
    folder.mkdir()
    (folder / "count.c").write_text(COUNT)
    (folder / "<i>.toml").write_text(ALONE)
    return folder / "<i>.toml"


def paper_s_four(space):
    picks = [space.own | dict(zip(PARTS, memories, strict=True)) for memories in PAPER]
    assert all(pick in list(space.seeds()) for pick in picks)
    layouts = [(pick, space.system.with_settings(space.settings(pick))) for pick in picks]
    return Bench(space, Goal.of(space.system, None), None).try_out(layouts, lambda *_: None)


def test_the_paper_s_layouts_lose_in_the_order_of_its_figure(space):
    trials = paper_s_four(space)
    losses = [trial.loss(trial.worst) for trial in trials]
    assert abs(losses[0]) <= 0.01 < losses[1] < losses[2] < losses[3]
    assert [trial.interference_free for trial in trials] == [True, False, False, False]
    assert [list(trial.attacks) for trial in trials[1:]] == [["code"], ["code"], ["isram0", "code"]]

    random = trials[2]
    assert random.loss(random.worst) > 2 * random.loss(random.real)
    dearest = random.stalls(random.worst).iloc[0]
    assert list(dearest[["port", "cause", "culprit"]]) == ["code", "contention", 1]
    assert dearest["function"] == "xTaskIncrementTick"
    assert {"worker", "xTaskIncrementTick"} <= set(space.hot["s_vm"])


def test_only_banks_that_are_alike_are_equivalent(space):
    def same(space, first, second):
        return space.canonical(space.own | first) == space.canonical(space.own | second)

    code = "s_vm.code"
    assert same(space, {code: "isram1"}, {code: "isram2"})
    assert same(space, {"s_vm.stack": "isram0"}, {})
    assert not same(space, {code: "isram1"}, {code: "isram0"})  # which holds its data
    assert not same(space, {code: "isram1"}, {code: "isram3"})  # on the other clock

    changed = space_of({"memories.isram2.wait_states": 1, "memories.extra": BANK})
    assert not same(changed, {code: "isram1"}, {code: "isram2"})
    assert "extra" in changed.choices[code]


def test_a_small_space_is_covered_and_its_best_runs_from_the_folder(small, cli, tmp_path):
    found = twoworlds.explore(
        load_system(small, FEW_BANKS | {"memories.isram1.size": "8KiB"}),
        layouts=200,
        vary_board=False,
    )
    rows = found.layouts
    parts = {part: ["isram0", "isram1"] for part in ("code", "data", "stack", "hot")}
    parts["code"] = parts["hot"] = ["qspi", "isram0", "isram1"]
    layouts = rows[[f"only.{part}" for part in parts]].itertuples(index=False, name=None)
    assert sorted(layouts) == sorted(product(*parts.values()))
    assert str(found.coverage) == "All 36 distinct legal layouts were simulated."
    assert rows["throughput_worst"][0] == pytest.approx(rows["throughput_worst"].max(), rel=1e-4)
    assert rows["fast_memory"][0] == 0 or rows["pareto"][0]

    found.save(tmp_path / "out")
    assert cli("run", tmp_path / "out" / "best.toml").returncode == 0
    best = load_system(tmp_path / "out" / "best.toml")
    assert best.board.parameters() == found.system().board.parameters()
    for script in twoworlds.build(best).linker_scripts.values():
        assert (tmp_path / "out" / script.name).read_text() == script.read_text()
    report = (tmp_path / "out" / "report.html").read_text()
    assert html.escape(small.name) in report
    assert "<i>" not in report
    assert report.count("<img") == report.count('src="data:') == len(rows) + 2


def test_no_layout_within_budget_is_a_failure_that_still_reports(small, cli, tmp_path):
    impossible = "partitions.only.marks.turns.budget.rate=1GHz"
    result = cli(
        "explore", small, "--out", "out", "--layouts", 4, "--no-vary-board", "--set", impossible
    )
    assert result.returncode == 1
    assert "No layout meets the budgets" in result.stdout
    assert "4 of " in result.stdout
    assert list(pd.read_csv(tmp_path / "out" / "layouts.csv")["budgets"]) == ["blown"] * 4


def test_a_ranking_that_rests_on_a_fitted_parameter_is_said_to(small):
    slow = {"memories.isram1.wait_states": 3, "memories.isram0.wait_states": 2}
    doubt = {"fitted": {"memories.isram0.wait_states": [2, 9]}, "assumed": {}}
    system = load_system(small, FEW_BANKS | slow | doubt | {"memories.isram1.size": "8KiB"})
    found = twoworlds.explore(system, layouts=10)
    assert found.layouts["only.data"][0] == "isram0"
    assert list(found.sensitivity["best_holds"]) == [False]
    assert "does not survive" in found.summary()


def test_an_illegal_layout_says_why(small):
    system = load_system(
        small, FEW_BANKS | {"memories.isram1.mpc": None, "memories.isram1.size": 1024}
    )
    found = twoworlds.explore(system, layouts=100, vary_board=False)
    assert "isram1" not in set(found.layouts["only.stack"])
    reasons = found.illegal.loc[found.illegal["only.stack"] == "isram1", "reason"]
    assert len(reasons)
    assert reasons.str.match(
        r"partitions\.only\.\w+\.size: .* not fit in the 1 KiB of isram1"
    ).all()


@pytest.mark.parametrize("name", ["musca-a", "zynq7000"])
def test_only_uncertain_parameters_are_changed(name):
    board = load_board(name)
    paths = {path for _, settings in changes(board) for path in settings}
    assert {board.provenance(path) for path in paths} - {"fitted"} == {"assumed"}
    assert set(board._file.fitted) <= paths


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"mark": "wrok"}, "did you mean 'work'"),
        ({"mark": "tick"}, "not the mark of a function or a counter"),
        ({"layouts": 0}, "at least one"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        twoworlds.explore("tzm-amp", **arguments)


def test_the_diagram_shows_what_is_shared_and_the_load():
    def texts(*arguments):
        return {text.get_text() for text in twoworlds.bus_diagram(*arguments).axes[0].texts}

    assert {"shared, 25.00 %", "ns_vm data", "s_vm uart1"} <= texts(
        load_system("tzm-amp"), {"code": 0.25}
    )
    assert "shared" not in texts(load_system("tzm-single"))
    assert "extra" in texts(load_board("musca-a", {"memories.extra": BANK}))
    assert {"ddr", "ocm"} <= texts(load_board("zynq7000"))
    with pytest.raises(InputError, match="unknown port 'cod'"):
        texts(load_board(), {"cod": 1})


@pytest.mark.full
def test_tzm_amp_is_ranked_and_its_best_is_free_of_interference(cli, tmp_path):
    assert cli("explore", "tzm-amp", "--out", "out").returncode == 0
    rows = pd.read_csv(tmp_path / "out" / "layouts.csv")
    assert len(rows.iloc[:, 1:11].drop_duplicates()) == len(rows) >= 50
    assert rows["interference_free"][0]
    assert rows["throughput_worst"][0] == pytest.approx(rows["throughput_worst"].max(), rel=1e-4)
    assert rows["loss_worst"][rows["interference_free"]].abs().max() <= 0.1


@pytest.mark.full
def test_without_its_cache_the_real_neighbour_gives_that_order_and_is_not_the_worst(space):
    uncached = paper_s_four(space_of({"caches.cpu1": False}))
    losses = [trial.loss(trial.real) for trial in uncached]
    assert abs(losses[0]) <= 0.01 < losses[1] < losses[2] < losses[3]
    for trial, loss in zip(paper_s_four(space)[1:], losses[1:], strict=True):
        assert trial.loss(trial.worst) > loss


@pytest.mark.full
def test_doubling_the_window_keeps_the_order(space):
    longer = space_of({"measure.time": "200ms"})
    short, long = ([t.loss(t.worst) for t in paper_s_four(each)] for each in (space, longer))
    assert long == sorted(set(long))
    assert long == pytest.approx(short, rel=0.1, abs=0.015)  # the longer one includes a report
