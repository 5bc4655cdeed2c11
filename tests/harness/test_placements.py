"""Constants, stacks and single functions in memories of their own."""

import pytest

import twoworlds
from twoworlds import InputError, Machine

APART = {
    "s_vm.constants": {"memory": "qspi", "size": "1KiB"},
    "s_vm.stack": {"memory": "isram1", "size": "8KiB"},
    "s_vm.hot": {"memory": "isram1", "size": "1KiB", "functions": ["xTaskIncrementTick"]},
    "s_vm.defines": {"WINDOW_MS": 10},
    "ns_vm.stack": {"memory": "isram2", "size": "8KiB"},
    "ns_vm.hot": {"memory": "qspi", "size": "8KiB", "functions": ["xTaskIncrementTick"]},
}


def amp(settings):
    return twoworlds.load_system("tzm-amp", {f"partitions.{k}": v for k, v in settings.items()})


def test_each_part_goes_where_it_is_put_and_both_guests_run():
    system = amp(APART)
    machine = Machine.from_system(system)
    regions = system.memory_map().set_index(["owner", "part"])
    for owner, part, symbol in (
        ("s_vm", "constants", "tm_scored"),
        ("s_vm", "stack", "ucHeap"),
        ("s_vm", "hot", "xTaskIncrementTick"),
        ("s_vm", "code", "worker"),
        ("s_vm", "data", "words"),
        ("ns_vm", "stack", "ucHeap"),
        ("ns_vm", "hot", "xTaskIncrementTick"),
    ):
        region = regions.loc[owner, part]
        assert 0 <= machine.address_of(symbol, owner) - region["address"] < region["size"]
        if part == "stack":
            assert machine.address_of("stack_top", owner) == region["address"] + region["size"]
            machine.write(int(region["address"]), b"\xa5" * region["size"])  # as real RAM starts
    assert machine.run("60ms", until="score 4") == "output"
    assert int.from_bytes(machine.variable("xTickCount", "ns_vm"), "little") > 20
    assert machine.events == []


def test_a_moved_function_is_timed_beside_an_image_without_initialised_data():
    bare = {"ns_vm.os": "bare-metal", "ns_vm.program": "thrash", "ns_vm.code.memory": "isram2"}
    around = {"ns_vm.data.memory": "esram", "s_vm.hot.memory": "qspi"}  # its data, this, its code
    machine = Machine.from_system(amp(hot("xTaskIncrementTick") | bare | around))
    machine.run("10ms")
    ticks = machine.time_calls("xTaskIncrementTick", "s_vm")
    machine.run("5ms")
    assert len(ticks.seconds) == 5


def hot(*functions, size="1KiB"):
    return {"s_vm.hot": {"memory": "isram1", "size": size, "functions": list(functions)}}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"s_vm.stack": {"memory": "qspi", "size": "8KiB"}}, r"stack\.memory.*cannot be written"),
        ({"s_vm.stack": {"memory": "isram1", "size": "4KiB"}}, r"the stack does not fit"),
        ({"ns_vm.constants": {"memory": "isram1", "size": "1KiB"}}, r"MPC of isram1 cannot"),
        (hot("nowhere"), r"hot\.functions.*no function 'nowhere'"),
        (hot("words"), r"'words' cannot be moved"),
        (hot("a) } x"), r"should match pattern"),
        (hot("xTaskIncrementTick", size=32), r"hot\.size.*does not fit"),
        (
            APART | {"ns_vm.devices": ["timer0", "timer1", "dual_timer", "mhu1"]},
            r"SAU has regions for 3 devices",
        ),
    ],
)
def test_a_part_that_cannot_go_there_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        twoworlds.build(amp(settings))
