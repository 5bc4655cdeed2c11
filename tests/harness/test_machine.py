import gc
import random

import pytest

from twoworlds import InputError, Machine, load_system

# Both cores are busy on one bank and one port, and one of them takes device interrupts.
CROWDED = {
    "partitions.s_vm.program": "latency",
    "partitions.s_vm.devices": ["uart1", "timer1"],
    "partitions.s_vm.defines": {"SAMPLES": 20, "BUSY": 1},
    "partitions.s_vm.data.size": "14KiB",
    "partitions.ns_vm.program": "thread-metric/cooperative",
    "partitions.ns_vm.data": {"memory": "isram0", "size": "8KiB"},
    "caches.cpu1": False,
}


def fingerprint(machine):
    tables = [table.to_dict("records") for table in vars(machine.statistics()).values()]
    return (
        tables,
        machine.console,
        machine.registers("cpu0"),
        machine.registers("cpu1"),
        machine.read(0x2000_0000, 0x8000),
    )


@pytest.mark.parametrize(
    ("name", "settings"), [("tzm-amp", CROWDED), ("tzm-amp", {}), ("tzm-multi", {})]
)
def test_cycles_do_not_depend_on_slices_or_on_other_machines(name, settings):
    system = load_system(name, settings)
    whole = Machine.from_system(system)
    whole.run("30ms")

    first, second, dropped = (Machine.from_system(system) for _ in range(3))
    generator, left = random.Random(1), 30_000_000
    while left:
        nanoseconds = min(left, generator.choice([7, 130, 9_999, 400_003]))
        left -= nanoseconds
        for machine in filter(None, (first, dropped, second)):
            machine.run(f"{nanoseconds}ns")
        if left < 15_000_000 and dropped:
            dropped = machine = None
            gc.collect()
    assert whole.statistics().cycles["instructions"].sum() > 500_000
    assert fingerprint(first) == fingerprint(whole)
    assert fingerprint(second) == fingerprint(whole)


def test_every_cycle_belongs_to_a_core_and_a_state():
    machine = Machine.from_system("tzm-single")
    machine.run("30ms")
    cycles = machine.statistics().cycles.set_index(["core", "state"])["cycles"]
    assert cycles[0].sum() == pytest.approx(1_500_000, abs=20)
    assert cycles[0, "non-secure"] > cycles[0, "secure"] > 0
    assert cycles[1, "asleep"] == 1_500_000


def test_stalls_name_their_port_and_culprit():
    machine = Machine.from_system(load_system("tzm-amp", CROWDED))
    machine.run("30ms")
    waits = machine.statistics().stalls.query("cause == 'contention' and port == 'isram0'")
    assert set(zip(waits["core"], waits["culprit"], strict=True)) >= {(0, 1), (1, 0)}


def test_without_timing_an_instruction_takes_a_cycle(assemble):
    machine = Machine(
        "musca-a", [assemble("1: ldr r0, [sp, #-4]\n udiv r0, r1\n b 1b")], timing=False
    )
    machine.run("1ms")
    assert machine.statistics().cycles["instructions"].sum() == 50_000
    assert machine.statistics().stalls.empty


def test_idle_time_is_skipped(assemble):
    machine = Machine("musca-a", [assemble("1: wfi\n b 1b")])
    assert machine.run() == "idle"
    assert machine.run("100000s") == "time"
    assert machine.time > 100_000


def test_symbols_memory_and_device_registers_can_be_read():
    machine = Machine.from_system("tzm-native")
    assert machine.run("1s", until="score") == "output"
    assert int.from_bytes(machine.read(machine.address_of("tm_counters"), 4), "little") > 400
    assert machine.registers("uart1")["IBRD"] == 27
    with pytest.raises(InputError, match="did you mean 'uart1'"):
        machine.registers("uarrt1")
