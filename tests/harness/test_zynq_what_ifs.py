"""Banks, ports and arbitration that a Zynq's board file chooses."""

import pytest

from twoworlds import InputError, Machine, explore, load_board, load_system
from twoworlds._measure import evaluate

BASE, OTHER = 0x4010_0000, 0x8000_0000
BRAM = {"base": BASE, "size": "64KiB", "port": "bram", "clock": "100MHz", "cycles": 1}
MOVED = {"memory": "bram", "size": "4KiB", "functions": ["on_tick"], "data": True}
# CPU0 counts reads that it waits for. CPU1 keeps the port's queue full of posted writes.
RIVALS = f"""
    poke 0xFFFFFFF0, second; dsb; sev
    ldr r2, ={BASE}; mov r4, #0
1:  ldr r3, [r2]; add r4, r4, #1; b 1b
second:
    ldr r0, =0x200000
    ldr r1, =0x100C02; str r1, [r0, #4]
    ldr r1, ={OTHER | 0xC06}; add r2, r0, #4 * {OTHER >> 20}; str r1, [r2]
    mcr p15, 0, r0, c2, c0, 0
    mov r1, #3; mcr p15, 0, r1, c3, c0, 0
    mrc p15, 0, r1, c1, c0, 0; orr r1, r1, #1; mcr p15, 0, r1, c1, c0, 0; isb
    ldr r2, ={OTHER}; mov r4, #0
2:  str r4, [r2]; add r4, r4, #1; b 2b
"""


def with_bank(settings=None, **changes):
    return load_board("zynq7000", {"memories.bram": BRAM | changes, **(settings or {})})


def turns(board, image):
    machine = Machine(board, [image])
    machine.run("600us")
    return [machine.registers(core)["r4"] for core in ("cpu0", "cpu1")]


def test_code_runs_from_a_bank_at_the_pace_of_its_clock_and_waits(assemble_a9):
    image = assemble_a9("mov r4, #0; 1: add r4, r4, #1; b 1b", address=BASE)
    changes = [{"latency_cycles": 0}, {}, {"clock": "50MHz"}, {"clock": "cpu_2x"}]
    quick, usual, halved, chip_s = (
        turns(with_bank(**{"latency_cycles": 20, **change}), image)[0] for change in changes
    )
    assert quick > 1.5 * usual
    assert usual / halved == pytest.approx(2, rel=0.1)
    assert chip_s / usual == pytest.approx(650 / 3 / 100, rel=0.1)


@pytest.mark.parametrize(("guard", "refused"), [(None, False), ("secure", True), ("gp0", True)])
def test_a_bank_is_guarded_as_the_file_says_and_the_port_goes_on_around_it(guard, refused):
    machine = Machine(with_bank(guard=guard))
    machine.write(BASE + 0xFFFC, b"last")
    assert machine.read(BASE + 0xFFFC, 8) == b"last\0\0\0\0"
    with pytest.raises(InputError, match="no memory"):
        machine.write(BASE - 4, b"fpga")
    assert machine.why(BASE, "secure").allowed
    assert machine.why(BASE, "non-secure").allowed != refused


def test_the_policy_shares_a_port_out_and_splitting_it_ends_the_rivalry(assemble_a9):
    image = assemble_a9(RIVALS)

    def race(policy, port="bram"):
        other = BRAM | {"base": OTHER, "port": port, "cycles": 300}
        board = with_bank({"memories.other": other, "ports.bram.arbitration": policy}, cycles=300)
        return turns(board, image)

    arrival, fair, fixed = map(race, ("arrival", "round-robin", "fixed-priority"))
    split = race("arrival", "other")
    assert arrival[1] > 3 * arrival[0]
    for reads, writes in (fair, fixed):
        assert reads > 2 * arrival[0]
        assert reads + writes == pytest.approx(sum(arrival), rel=0.05)
    assert split[0] > 1.5 * fair[0]
    assert split[1] > 1.5 * fair[1]


def test_priority_favours_cpu0_where_round_robin_is_even(assemble_a9):
    both_write = RIVALS.replace("1:  ldr r3, [r2]; add r4, r4, #1; b 1b", "")
    image = assemble_a9(both_write)

    def share(policy):
        board = with_bank({"ports.bram.arbitration": policy}, base=OTHER, cycles=300)
        first, second = turns(board, image)
        return first / (first + second)

    assert share("round-robin") == pytest.approx(0.5, abs=0.03)
    assert share("fixed-priority") > 0.8


def test_only_its_guest_can_reach_a_bank():
    board = with_bank(guard="gp0")
    turns = {f"partitions.{name}.budget": "1500us" for name in ("first", "second")}
    system = load_system("urtz-two-guests", {"partitions.first.bank": MOVED, **turns}, board)
    machine = Machine.from_system(system)
    assert BASE <= machine.address_of("on_tick", "first") < machine.address_of("ticks", "first")
    for guest, is_open in [("first", True), ("second", False), ("first", True)]:
        assert machine.run_to("on_tick", guest, time="20ms") == "breakpoint"
        assert machine.why(BASE).allowed == is_open
    assert machine.variable("ticks", "first") != bytes(4)
    assert machine.events == []


@pytest.mark.full
def test_the_explorer_tries_a_bank_and_finds_a_slow_one_slow():
    window = {"measure.warm_up": "3ms", "measure.time": "3ms"}
    system = load_system("urtz-native", window, with_bank(guard="secure", latency_cycles=100))
    found = explore(system, vary_board=False)
    assert set(found.layouts["guest.hot"]) == {"ddr", "ocm", "bram"}
    cold = {"measure.warm_up": "0s", "measure.time": "3ms"}
    in_ddr, in_bank = (
        evaluate(system.with_settings(cold | {"partitions.guest.bank": bank})).metrics
        for bank in (None, MOVED)
    )
    assert in_bank["tick.max"] > in_ddr["tick.max"] + 0.5e-6


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"base": 0x1000_0000}, "between DDR and the devices"),
        ({"size": "1KiB"}, "multiple of 4096"),
        ({"clock": "1kHz"}, "from 1 MHz"),
        ({"gaurd": "gp0"}, "did you mean 'guard'"),
        ({"settings": {"memories.twin": BRAM}}, "overlaps memories.bram"),
        ({"settings": {"memories.uart0": BRAM}}, "has this name"),
        ({"settings": {"memories.A b": BRAM}}, "small letters"),
        ({"settings": {"ports.bram.arbitration": "lottery"}}, "'round-robin'"),
    ],
)
def test_an_impossible_bank_is_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        with_bank(**changes)


@pytest.mark.parametrize(
    ("guard", "settings", "cause"),
    [
        (None, {}, "no `guard` to keep the other guests out"),
        ("secure", {}, "always Secure"),
        ("gp0", {"second.bank": MOVED}, "opens as a whole, and first has it"),
        ("gp0", {"first.bank.memory": "bran"}, "did you mean 'bram'"),
        ("gp0", {"first.bank.size": "1MiB"}, "only 64 KiB"),
        ("gp0", {"first.ocm": {"size": "4KiB", "data": True}}, "already in the OCM"),
    ],
)
def test_a_guest_is_not_placed_where_it_cannot_be(guard, settings, cause):
    placed = {f"partitions.{key}": v for key, v in {"first.bank": MOVED, **settings}.items()}
    with pytest.raises(InputError, match=cause):
        load_system("urtz-two-guests", placed, with_bank(guard=guard))
