"""The stock systems, what a switch costs, and what a system file may not say."""

import re

import pytest
from urtz_rig import HERE, Rig

import twoworlds
from twoworlds import InputError, Machine, load_system


def ticks(text, name):
    return [int(count) for count in re.findall(rf"^{name} ticks (\d+)$", text, re.MULTILINE)]


@pytest.mark.parametrize("system", ["urtz-native", "urtz-one-guest"])
def test_a_timer_of_its_own_keeps_the_wall_clock(system):
    machine = Machine.from_system(system)
    machine.run("49ms")
    assert machine.console.startswith("hello from guest\n")
    assert ticks(machine.console, "guest") == [10, 20, 30, 40]
    assert machine.events == []


@pytest.mark.parametrize(
    ("system", "low", "high"), [("urtz-two-guests", 40, 50), ("rtzvisor", 80, 110)]
)
def test_two_guests_take_turns(system, low, high):
    machine = Machine.from_system(system)
    machine.run("110ms")
    for name, uart in (("first", "uart1"), ("second", "uart0")):
        assert low <= ticks(machine.uart_output(uart), name)[-1] <= high
    assert machine.events == []


def test_two_guests_share_a_uart():
    machine = Machine.from_system("urtz-shared-uart")
    machine.run("59ms")
    assert machine.console.startswith("hello from first\nhello from second\n")
    assert ticks(machine.console, "first") == ticks(machine.console, "second") == [10, 20]


@pytest.mark.full
@pytest.mark.parametrize("optimize", ["O0", "Og", "Os"])
def test_any_optimisation_works(optimize):
    machine = Machine.from_system(load_system("urtz-shared-uart", {"optimize": optimize}))
    assert machine.run("100ms", until="second ticks 10") == "output"


def test_a_forced_switch_comes_once_in_each_budget():
    settings = {"hypervisor.measure": True, "partitions.guest.budget": "1ms"}
    machine = Machine.from_system(load_system("urtz-one-guest", settings))
    machine.run("10ms")
    before = len(twoworlds.switch_samples(machine))
    machine.run("100ms")
    samples = twoworlds.switch_samples(machine)
    assert len(samples) - before == 100
    assert set(samples["kind"]) == {"guest_guest"}
    assert (samples["flush_l2"] > samples["total"] / 2).all()


def test_only_a_change_of_guest_flushes_and_confining_makes_it_cheaper():
    means = {}
    for policy in ("full", "confined"):
        rig = Rig(cache_policy=policy, domain0="0ms")
        rig.run(3)
        means[policy] = twoworlds.switch_samples(rig.machine).groupby("kind").mean()
    flushes = means["full"]["flush_l2"] > 0
    assert dict(flushes) == {
        "guest_guest": True, "guest_task": False, "task_other_guest": True, "task_task": False,
    }  # fmt: skip
    assert means["full"]["total"]["guest_guest"] > 2 * means["confined"]["total"]["guest_guest"]


@pytest.mark.parametrize("locked", [False, True])
def test_locked_code_stays_in_the_l2_through_every_flush(locked):
    settings = {"hypervisor.lock_in_l2": locked, "partitions.guest.budget": "1ms"}
    machine = Machine.from_system(load_system("urtz-one-guest", settings))
    counts = []
    for _ in range(2):
        machine.run("4ms")
        counts.append(machine.statistics().caches.query("cache == 'l2'")[["hits", "misses"]].sum())
    hits, misses = (counts[1] - counts[0]) / 4
    assert (hits > 100) == locked  # lines of the switch, fetched again after each flush of L1
    assert misses < 50


def test_a_hypervisor_that_does_not_measure_has_no_trace_of_it():
    with pytest.raises(InputError, match=r"hypervisor\.measure = true"):
        twoworlds.switch_samples(Machine.from_system("urtz-two-guests"))


def test_guests_take_the_first_free_segments():
    settings = {"partitions.second.segment": 2, "partitions.first.size": "128MiB"}
    table = load_system("urtz-two-guests", settings).memory_map().set_index("owner")
    assert table["address"]["second"] == 0x0800_0000
    assert table["address"]["first"] == 0x0C00_0000


def test_the_hypervisor_can_be_named_alone():
    system = load_system("urtz-two-guests", {"hypervisor": "urtzvisor"})
    assert system._file == load_system("urtz-two-guests")._file


FIRST, DRIVER = "partitions.first", "partitions.driver"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({f"{FIRST}.segment": 1, "partitions.second.segment": 1}, "overlaps first"),
        ({f"{FIRST}.segment": 0}, "greater than or equal to 1"),
        ({f"{FIRST}.segment": 8}, "does not fit in the board's 512 MiB"),
        ({f"{FIRST}.size": "1MiB"}, "segments of 64 MiB"),
        ({f"{DRIVER}.size": "64MiB"}, "32 MiB between them"),
        ({f"{DRIVER}.segment": 3}, "not for tasks"),
        ({f"{FIRST}.devices": ["uart1"]}, "already belongs to first"),
        ({f"{FIRST}.devices": ["ttc0"]}, "only a task"),
        ({f"{FIRST}.devices": ["slcr"]}, "cannot be given away"),
        ({f"{DRIVER}.devices": ["global_timer"]}, "only a guest"),
        ({f"{FIRST}.tick_timer": "global_timer"}, "not among its `devices`"),
        ({f"{FIRST}.budget": "1us"}, "from 10us to 1s"),
        ({f"{FIRST}.budget": None, "partitions.second.budget": None}, "nothing would run"),
        ({f"{FIRST}.ports": ["console"]}, "already the name of a port of first"),
        ({f"{FIRST}.prints_to": "consol"}, "no other partition has this port"),
        ({f"{FIRST}.capabilities.console": ["receive"]}, "cannot have the right 'receive'"),
        ({f"{FIRST}.capabilities.uart1": ["map"]}, "no device or interrupt of first"),
        ({f"{FIRST}.slices": 8, f"{DRIVER}.slices": 8}, "the OCM has 15"),
        ({f"{FIRST}.budgit": "1ms"}, "unknown key"),
        ({"hypervisor.kind": "rtzvisor"}, "only urtzvisor has this"),
        ({"hypervisor.kind": "urtz"}, "'urtzvisor' or 'rtzvisor'"),
        ({"hypervisor": None}, "room for one partition"),
        ({"board": "musca-a"}, "needs a zynq7000"),
        ({"l2.size": "256KiB"}, "a way of 64 KiB"),
    ],
)
def test_a_bad_system_is_refused(settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_system("urtz-shared-uart", settings)


def test_the_wrong_board_is_the_system_file_s_fault(tmp_path):
    text = (HERE / "puppets.toml").read_text().replace('"zynq7000"', '"musca-a"')
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=r"bad\.toml:\d+: board: .*needs a zynq7000"):
        load_system(tmp_path / "bad.toml")


def test_an_error_names_its_line(tmp_path):
    text = (HERE / "puppets.toml").read_text().replace('"2MiB"', '"1500KiB"')
    (tmp_path / "bad.toml").write_text(text)
    line = text.splitlines().index('size = "1500KiB"') + 1
    with pytest.raises(InputError, match=rf"bad\.toml:{line}: partitions\.server\.size: "):
        load_system(tmp_path / "bad.toml")


def test_a_program_that_is_too_big_is_refused(tmp_path):
    (tmp_path / "big.c").write_text(
        "volatile char big[1 << 20];\nint main(void) { return *big; }\n"
    )
    settings = {f"{DRIVER}.program": None, f"{DRIVER}.sources": [str(tmp_path / "big.c")]}
    with pytest.raises(InputError, match=r"driver\.size: its program needs \d+ bytes more"):
        twoworlds.build(load_system("urtz-shared-uart", settings))
