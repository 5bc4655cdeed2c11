import random

import pytest

from twoworlds import InputError, Machine, load_board, load_system

BOARD = "boards/zynq7000.toml"


def test_every_parameter_says_where_it_comes_from():
    board = load_board("zynq7000")
    assert board.provenance("pipeline.mispredict") == "assumed"
    assert board.provenance("l1.data.size") == "sourced"
    assert None not in [board.provenance(name) for name in board.parameters()]


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("board", "zynq", "did you mean 'zynq7000'"),
        ("board", None, "this key is required"),
        ("bridge.cycles", 1, "unknown key"),
        ("pipeline.mispredikt", 3, "did you mean 'mispredict'"),
        ("pipeline.load", 0, "greater than or equal to 1"),
        ("predictor.targets", 500, "not a power of two"),
        ("tlb.ways", 256, "fewer entries"),
        ("l1.data.size", 512, "each way must hold"),
        ("l2.size", "64KiB", "each way must hold"),
        ("a9.quantum", 100, "a time with its unit"),
        ("clocks.arm_multiplier", 127, "3175 MHz, above 2 GHz"),
        ("clocks.cpu_divisor", 0, "greater than or equal to 1"),
        ("memories.ddr.size", "2GiB", "less than or equal"),
        ("memories.ocm.clock", "fast", "'cpu_2x'"),
        ("boot.efuse_key", "12ab", "64 hexadecimal digits"),
        ("boot.mode", "usb", "'qspi'"),
        ("devices.ttc1", None, "needs this device"),
        ("devices.ttc1.irqs", [69], "has 3 interrupt lines"),
        ("devices.uart0.irqs", [82], "already driven"),
        ("devices.uart0.irqs", [28], "shared, with ids from 32"),
        ("devices.global_timer.irqs", [62], "private, with ids from 16"),
        ("devices.uart0.base", 0xE000_1000, "overlaps devices.uart0"),
        ("devices.uart0.base", 0x1000_0000, "between DDR and flash"),
        ("devices.slcr.base", 0xF000_0000, "the BootROM expects it"),
        ("devices.uart0.guard", "uart9", "'uart0'"),
        ("devices.ocm", {"base": 0xF000_0000, "bus": "io"}, "has this name"),
    ],
)
def test_an_impossible_board_is_refused(path, value, cause):
    with pytest.raises(InputError, match=rf"zynq7000\.toml.*{cause}"):
        load_board("zynq7000", {path: value})


def test_an_error_names_its_line(edited):
    path = edited(BOARD, "ways = 8", "ways = 7")
    line = path.read_text().splitlines().index("ways = 7") + 1
    with pytest.raises(InputError, match=rf"mine\.toml:{line}: l2\.ways: .*8 or 16"):
        load_board(path)


def test_any_board_that_is_accepted_runs(assemble_a9):
    image = assemble_a9("mov r0, #0x180000; 1: ldr r1, [r0], #36; str r1, [r0]; b 1b")
    stock, generator, accepted = load_board("zynq7000"), random.Random(1), 0
    numbers = [n for n, v in stock.parameters().items() if v != str(v) and "devices" not in n]
    for name in numbers:
        try:
            board = stock.with_settings({name: generator.choice([0, 1, 1, 8, 64, 1000, 1 << 16])})
        except InputError:
            continue
        accepted += 1
        assert Machine(board, [image]).run("20us") == "time", name
    assert 20 < accepted < len(numbers)


def test_a_system_for_another_board_is_refused():
    with pytest.raises(InputError, match=r"zynq7000\.toml.*needs a musca-a"):
        load_system("tzm-native", board=load_board("zynq7000"))
