"""Changes to the hardware, made with no C++, move the figures as they should."""

import pytest

from twoworlds import load_board, load_system, new, sweep

CONTROL = "partitions.control"
# The logger fetches from flash with no cache, through the port that the control loop needs.
CROWDED = {"partitions.logger.code.memory": "qspi", "caches.cpu1": False, "caches.cpu0": False}


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("what_ifs")
    paths = {board: new(folder / board, board) for board in ("musca-a", "zynq7000")}
    return lambda board, settings: load_system(paths[board], {"measure.time": "20ms", **settings})


def figures(system, path, values, metric):
    table = sweep(system, {path: values})
    assert "failed" not in set(table["status"]), list(table["problem"])
    return list(table[metric])


def test_a_bank_of_its_own_frees_the_loop_from_its_neighbour(starter, edited):
    bank = '[memories.tcm]\nbase = 0x0100_0000\nsize = "32KiB"\nport = "tcm"\n\n[buses]'
    board = load_board(edited("boards/musca-a.toml", "[buses]", bank))
    crowded = starter("musca-a", CROWDED)
    system = load_system(crowded._document.path, crowded._document.settings, board)
    shared, own = figures(system, f"{CONTROL}.code.memory", ["esram", "tcm"], "step.max")
    alone = system.with_settings({f"{CONTROL}.code.memory": "tcm"})
    assert [own] == figures(alone, "partitions.logger.start", [False], "step.max")
    assert own < shared / 2


@pytest.mark.parametrize(
    ("board", "settings", "path", "values"),
    [
        ("musca-a", CROWDED, "memories.qspi.port", ["code", "qspi"]),
        ("musca-a", CROWDED, "ports.code.arbitration", ["round-robin", "fixed-priority"]),
        ("musca-a", {}, "memories.isram0.wait_states", [2, 0]),
        ("musca-a", {f"{CONTROL}.code.memory": "qspi"}, "cores.cpu0.icache.size", [64, "2K"]),
        ("zynq7000", {}, "memories.ddr.latency_cycles", [300, 78]),
        ("zynq7000", {}, "l1.instruction.size", ["1K", "32K"]),
    ],
)
def test_better_hardware_is_faster(starter, board, settings, path, values):
    metric = "step.max" if "ddr" in path else "step.mean"  # only a turn's first step misses
    before, after = figures(starter(board, settings), path, values, metric)
    assert after < 0.9 * before


@pytest.mark.parametrize(
    ("board", "path", "values"),
    [("musca-a", "clocks.main", ["50MHz", "100MHz"]), ("zynq7000", "clocks.cpu_divisor", [4, 2])],
)
def test_twice_the_clock_halves_the_time(starter, board, path, values):
    slow, fast = figures(starter(board, {}), path, values, "step.min")
    assert slow / fast == pytest.approx(2, rel=0.05)


def test_switching_more_often_costs_throughput():
    system = load_system("tzm-multi", {"measure.time": "20ms"})
    seldom, often = figures(system, "hypervisor.slice", ["5ms", "100us"], "first.rate")
    assert often < 0.98 * seldom
