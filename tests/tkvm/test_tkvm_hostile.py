"""What the Normal world cannot do to the Secure one."""

import pytest
from tkvm_rig import ATTACH, DENIED, DESIGNS, YIELD, Rig

SECRET = b"\xa5KEY"
SECURE = {"dram": 0xFFA0_0000, "trusted_sram": 0x0400_0F00, "secure_flash": 0x0C00_0000}
COUNTER_CONTROL = 0x2A43_0000
CPU_SUSPEND, CPU_OFF, CPU_ON, AFFINITY_INFO = 0xC400_0001, 0x8400_0002, 0xC400_0003, 0xC400_0004
SYSTEM_OFF, SYSTEM_SUSPEND, MEM_PROTECT = 0x8400_0008, 0xC400_000E, 0x8400_0013
MIGRATE_INFO_TYPE, MIGRATE_INFO_UP_CPU = 0x8400_0006, 0xC400_0007
POWER_DOWN = 1 << 16
ATTACKS = [
    ("mask_everything",),
    ("leave_an_irq_pending",),
    ("never_end_an_irq",),
    ("end_the_secure_tick",),
    ("call_for_ever", ATTACH),
    ("call_for_ever", YIELD),
    ("call_for_ever", CPU_SUSPEND),  # to standby
]


def keeps_its_tick(rig):
    ticks = rig.growth(rig.rtos, "tick_count", "2ms")
    return ticks == pytest.approx(10, abs=1) and rig.ticks.worst_lateness < 20e-6


@pytest.mark.parametrize("address", SECURE.values(), ids=SECURE)
def test_secure_memory_is_neither_read_nor_written(address):
    rig, secret = Rig(), int.from_bytes(SECRET, "little")
    rig.machine.write(address, SECRET)
    assert rig.rtos.do("load", address) == secret  # which also caches it
    assert rig.normal.do("load", address) != secret
    assert rig.normal["faults"] == 1
    rig.normal.do("store", address, 0)
    rig.normal.do("write_back", address)
    assert rig.rtos.do("load", address) == secret
    assert rig.machine.read(address, 4) == SECRET
    assert keeps_its_tick(rig)


def test_neither_the_secure_timer_nor_its_counter_can_be_stopped():
    rig = Rig()
    rig.normal.do("stop_secure_timer")
    assert rig.normal["faults"] == 1
    rig.normal.do("store", COUNTER_CONTROL, 0)
    assert keeps_its_tick(rig)
    assert rig.normal["faults"] == 2


@pytest.mark.parametrize("attack", ATTACKS, ids=lambda attack: "-".join(map(str, attack)))
@pytest.mark.parametrize("fiq", DESIGNS)
def test_the_tick_survives(fiq, attack):
    rig = Rig(fiq=fiq)
    rig.normal.start(*attack)
    rig.machine.run("200us")
    assert keeps_its_tick(rig)
    assert rig.normal["faults"] == 0


@pytest.mark.parametrize(("preempt", "runs"), [(True, 0), (False, 20)])
def test_an_irq_that_stays_pending_starves_the_tasks_only_with_preemption(preempt, runs):
    rig = Rig(preempt=preempt)
    rig.normal.do("leave_an_irq_pending")
    assert rig.growth(rig.rtos, "polls") == runs


def test_the_rtos_s_core_cannot_be_powered_down():
    rig = Rig()
    entry = rig.normal.address("reset")
    for function, *arguments in (
        (CPU_OFF,),
        (CPU_SUSPEND, POWER_DOWN, entry),
        (CPU_SUSPEND & ~(1 << 30), POWER_DOWN, entry),
        (SYSTEM_SUSPEND, entry),
        (MEM_PROTECT, 1),
    ):
        assert rig.normal.do("call", function, *arguments) == DENIED
    assert rig.normal.do("call", MIGRATE_INFO_TYPE) == 1  # one core, for good
    assert rig.normal.do("call", MIGRATE_INFO_UP_CPU) == 0x100
    assert keeps_its_tick(rig)


def test_other_cores_start_and_stop_and_have_no_secure_world():
    rig = Rig()
    for core in (1, 2, 3, 1):
        assert rig.normal.do("start_core", core) == 0
        rig.wait(lambda core=core: rig.normal["other_core"] == 0x8000_0100 + core)
        assert rig.normal["other_cores_result"] == DENIED
        rig.wait(lambda core=core: rig.normal.do("call", AFFINITY_INFO, 0x100 + core) == 1)
    assert rig.normal.do("call", CPU_ON, 0x101, rig.rtos.address("reset")) == -9  # a bad address
    for absent in (0, 1, 0x104):
        assert rig.normal.do("call", CPU_ON, absent, rig.normal.address("reset")) == -2
    assert rig.growth(rig.rtos, "tick_count") == 20


def test_a_monitor_without_caches_starts_no_other_core():
    assert Rig(caches=False).normal.do("start_core", 1) == DENIED


def test_the_normal_world_may_turn_the_board_off():
    rig = Rig()
    rig.normal.start("call", SYSTEM_OFF)
    assert rig.machine.run("10ms") == "exit"
    assert rig.machine.exit_status == 0
