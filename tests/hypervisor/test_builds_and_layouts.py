"""The same hypervisor, compiled and placed in other ways."""

import pytest
from hypervisor_rig import HARD_FAULT, RECEIVE, SEND, SLICE, Rig

import twoworlds

IMAGES = ("hypervisor", "partitions.s_vm", "partitions.guest")
SLOW = {"hypervisor.slice": "2ms", "partitions.s_vm.tick": "1ms"}


def code_in(*memories):
    return {f"{image}.code.memory": memory for image, memory in zip(IMAGES, memories, strict=True)}


VARIANTS = {
    "O0": {"optimize": "O0"},
    "O2": {"optimize": "O2"},
    "flash": code_in("qspi", "qspi", "qspi"),
    "isram": code_in("isram0", "isram2", "isram3")
    | {"partitions.guest.data.memory": "isram1", "partitions.s_vm.data.size": "8KiB"},
    "smaller-core": {"m33.priority_bits": 3, "m33.mpu_regions": 0},
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("configuration", ["amp", "shared"])
def test_it_switches_passes_messages_and_contains_a_fault(configuration, variant):
    rig = Rig(configuration, SLOW | VARIANTS[variant])
    rig.s_vm["when_idle"] = "check_registers"
    rig.guest["when_idle"] = "check_registers_in_gateway"
    rig.s_vm["buffer"] = 0x1234_5678
    assert rig.s_vm.hypercall(SEND, rig.guest.id, "buffer", 4) == 0
    assert rig.guest.hypercall(RECEIVE, rig.s_vm.id, "buffer", 4) == 4
    assert rig.guest["buffer"] == 0x1234_5678
    assert rig.guest.hypercall(SEND, rig.s_vm.id, "buffer", 4) == 0
    rig.run(50 * SLICE)
    for vm in (rig.s_vm, rig.guest):
        assert (vm["announcements"], vm["corruptions"]) == (1, 0)
        assert vm["checks"] > 5
    assert rig.machine.events == []

    rig.guest.start("fault_in_handler")
    rig.run(50 * SLICE)
    assert rig.status(rig.guest) == HARD_FAULT
    if rig.other:
        rig.other.call("in_handler", 0)
        assert rig.other["interrupts"] == 1


@pytest.mark.parametrize("optimize", ["O0", "O2", "Os"])
@pytest.mark.parametrize("name", ["tzm-single", "tzm-amp", "tzm-multi"])
def test_stock_systems_run_both_worlds(name, optimize):
    machine = twoworlds.Machine.from_system(twoworlds.load_system(name, {"optimize": optimize}))
    assert machine.run("30ms") == "time"
    exceptions = machine.statistics().cycles.groupby("state")["exceptions"].sum()
    assert exceptions["secure"] >= 10
    assert exceptions["non-secure"] >= 10
    assert machine.events == []


def assert_only_the_s_vm_runs(machine):
    assert machine.run("20ms") == "time"
    totals = machine.statistics().cycles.groupby("state").sum()
    assert totals["exceptions"]["secure"] > 10
    assert totals["instructions"]["non-secure"] == 0


def test_a_guest_that_is_not_started_does_not_run():
    system = twoworlds.load_system("tzm-single", {"partitions.ns_vm.start": False})
    assert_only_the_s_vm_runs(twoworlds.Machine.from_system(system))


def test_a_guests_first_frame_is_not_built_outside_its_memory():
    system = twoworlds.load_system("tzm-single", {"partitions.ns_vm.code.memory": "qspi"})
    regions = system.memory_map().set_index(["owner", "part"])["address"]
    top = int(regions["s_vm", "data"]) + 12 * 1024  # between its variables and its stack
    machine = twoworlds.Machine.from_system(system)
    machine.write(int(regions["ns_vm", "code"]), top.to_bytes(4, "little"))
    assert_only_the_s_vm_runs(machine)
    assert machine.read(top - 32, 32) == bytes(32)
