import pytest

from twoworlds import InputError, Machine, load_board, load_system

BOARD = "boards/musca-a.toml"


def test_every_parameter_says_where_it_comes_from():
    board = load_board()
    assert board.provenance("bridge.cycles") == "fitted"
    assert board.provenance("pipeline.branch") == "assumed"
    assert board.provenance("memories.esram.size") == "sourced"
    kinds = [board.provenance(name) for name in board.parameters()]
    assert None not in kinds
    assert kinds.count("fitted") <= 6


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("pipeline.brunch", 3, "did you mean 'branch'"),
        ("cores.cpu0.icache.size", "3KiB", "not a power of two"),
        ("cores.cpu0.icache.size", 16, "too small"),
        ("memories.isram1.base", 0x2000_4000, "overlaps memories.isram0"),
        ("memories.isram1.base", 0x4800_0000, "lies within"),
        ("memories.esram.size", "1GiB", "less than or equal"),
        ("memories.esram.mpc.status_bit", 16, "has this bit"),
        ("devices.uart0.bus", "pci", "unknown bus"),
        ("devices.timer0", None, "needs this device"),
        ("devices.timer0.irqs", [4], "already driven"),
        ("clocks.main", "50 miles", "not a frequency"),
        ("clocks.main.x", 1, "not a table"),
    ],
)
def test_an_impossible_board_is_refused(path, value, cause):
    with pytest.raises(InputError, match=rf"musca-a\.toml.*{cause}"):
        load_board(settings={path: value})


def test_a_bank_is_added_without_code(edited):
    bank = """[memories.extra]
        base = 0x2100_0000
        size = "64KiB"
        port = "extra"
        wait_states = 2
        [buses]"""
    board = load_board(edited(BOARD, "[buses]", bank))
    machine = Machine.from_system(
        load_system("tzm-native", {"partitions.s_vm.data.memory": "extra"}, board)
    )
    machine.run("20ms")
    stalls = machine.statistics().stalls.query("port == 'extra'")
    assert list(stalls["cause"]) == ["wait states"]
    assert stalls["cycles"].sum() > 100_000


def test_a_system_finds_its_board_beside_it(edited, tmp_path):
    edited(BOARD, 'main = "50MHz"', 'main = "25MHz"').rename(tmp_path / "slow.toml")
    system = load_system(edited("systems/tzm-native.toml", '"musca-a"', '"slow.toml"'))
    assert system.board.parameters()["clocks.main"] == 25_000_000
