"""System files, and the commands that take them."""

import json
import struct

import pytest
from nizza_rig import ABI
from typer.testing import CliRunner

import twoworlds
from twoworlds._cli import app

TASK = {"kind": "task", "program": "spin"}
FILE = {"file": "nizza-two-vms.toml", "address": 0x0800_0000}
PREBUILT = {"first.program": None, "first.kernel": FILE}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"first.threads": 2}, r'first.threads.*needs kind = "task"'),
        ({"first": TASK | {"disk": "1MiB"}}, r'first.disk.*needs kind = "vm"'),
        ({"first.kind": "task"}, r'first.program.*needs kind = "vm"'),
        ({"first.program": "helo"}, "did you mean 'hello'"),
        ({"first": TASK | {"program": "realtime"}}, "needs ttc0"),
        ({"first": TASK | {"program": "ethernet", "devices": ["gem0"]}}, "needs a VM with network"),
        ({"first_vmm": TASK}, "name is taken"),
        ({"console": TASK}, "name is taken"),
        ({"first.tick": "1us"}, "from 50us"),
        ({"first": TASK | {"threads": 31}}, "33 threads"),
        ({"first.devices": ["uart1"]}, "belongs to the console's driver"),
        ({"first.devices": ["ttc0"]}, "always Secure"),
        ({"first.devices": ["slcr"]}, "cannot be given away"),
        ({"first.devices": ["gpio"], "second.devices": ["gpio"]}, "belongs to first"),
        ({"first.devices": ["gem0"]}, "DMA would reach the other VM"),
        ({"first.network": "second"}, "no task 'second'"),
        ({"x": TASK, "first.network": "x", "second.network": "x"}, "already serves first"),
        ({"x": TASK | {"calls": ["y"]}}, "no task 'y'"),
        ({"first.size": "32MiB"}, "by 64 MiB"),
        ({"first.base": 0}, "Secure world's"),
        ({"first.base": 0x0800_0000, "second.base": 0x0800_0000}, "overlaps first"),
        ({"first.size": "512MiB"}, "does not fit"),
        ({"first.disk": "64MiB"}, "of Secure memory"),
        ({"first.kernel": FILE}, "prebuilt guest has no `program`"),
        ({"first.initramfs": FILE}, "needs a `kernel`"),
        (PREBUILT | {"first.kernel": FILE | {"file": "absent"}}, "kernel.file.*No such file"),
        (PREBUILT | {"first.kernel": FILE | {"address": 0x10_0000}}, "must lie in the VM's memory"),
        (PREBUILT | {"first.initramfs": FILE}, "overlaps the kernel"),
    ],
)
def test_a_wrong_system_is_refused(settings, message):
    settings = {f"partitions.{key}": value for key, value in settings.items()}
    with pytest.raises(twoworlds.InputError, match=message):
        twoworlds.build(twoworlds.load_system("nizza-two-vms", settings))


def test_a_misspelt_hypervisor_is_blamed_before_its_keys():
    with pytest.raises(twoworlds.InputError, match=r"hypervisor .*'nizza'.*not 'Nizza'"):
        twoworlds.load_system("nizza-devices", {"hypervisor": "Nizza"})


def test_the_core_clock_yields_to_a_setting():
    def multiplier(system):
        return system.board.parameters()["clocks.arm_multiplier"]

    system = twoworlds.load_system("nizza-realtime")
    assert multiplier(system) == 40
    assert multiplier(system.with_settings({"core_clock": "500MHz"})) == 20
    assert multiplier(system.with_settings({"core_clock": None})) == 26
    assert multiplier(system.with_settings({"clocks.arm_multiplier": 30})) == 30
    with pytest.raises(twoworlds.InputError, match="multiple of 25MHz"):
        system.with_settings({"core_clock": "990MHz"})


def test_there_is_no_layout_to_explore():
    mark = {"partitions.first.marks.ticks.counter": "ticks"}
    with pytest.raises(twoworlds.InputError, match="no memory layouts"):
        twoworlds.explore(twoworlds.load_system("nizza-two-vms", mark))


def test_a_prebuilt_guest_starts_as_linux_expects(tmp_path):
    program = [
        0xE1A0_4002,  # mov r4, r2
        0xE59F_0010,  # 1: ldr r0, =NIZZA_WRITE
        0xE3A0_1C03,  # mov r1, #NIZZA_SERIAL_DATA
        0xE4D4_2001,  # ldrb r2, [r4], #1
        0xE352_0000,  # cmp r2, #0
        0xE160_0070,  # smc #0
        0x1AFF_FFF9,  # bne 1b
        ABI.WRITE,
    ]
    (tmp_path / "kernel").write_bytes(struct.pack("<8I", *program))
    (tmp_path / "tree").write_text("from the device tree\n")
    first = {
        "kernel": {"file": str(tmp_path / "kernel"), "address": 0x0800_8000},
        "device_tree": {"file": str(tmp_path / "tree"), "address": 0x0A00_0000},
    }
    system = twoworlds.load_system("nizza-two-vms", {"partitions": {"first": first}})
    machine = twoworlds.Machine.from_system(system)
    assert machine.run("10ms", until="from the device tree\n") == "output"


def test_two_vms_run_and_are_traced(tmp_path):
    trace = tmp_path / "trace.json"
    arguments = ["run", "nizza-two-vms", "--time", "120ms", "--explain", "--trace", str(trace)]
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0, result.output
    assert {"first ticks 10", "second ticks 10"} <= set(result.output.splitlines())
    names = {event.get("name") for event in json.loads(trace.read_text())}
    assert {"first", "first_vmm", "second"} <= names


@pytest.mark.full
def test_a_sweep_varies_a_nizza_system():
    mark = {"partitions.guest.marks.rounds.counter": "rounds", "partitions.guest.program": "spin"}
    system = twoworlds.load_system("nizza-realtime", mark | {"measure.time": "10ms"})
    table = twoworlds.sweep(system, {"core_clock": ["500MHz", "1GHz"]})
    slow, fast = table["rounds.rate"]
    assert fast == pytest.approx(2 * slow, rel=0.01)


@pytest.mark.full
@pytest.mark.parametrize(
    "settings",
    [{"optimize": "O0"}, {"optimize": "O3"}, {"peers.gem0.megabits": 100}, {"core_clock": None}],
    ids=str,
)
def test_every_device_works_in_other_builds(settings):
    machine = twoworlds.Machine.from_system(twoworlds.load_system("nizza-devices", settings))
    assert machine.run("1s", until="round_trip") == "output"
    assert "error" not in machine.console
    assert machine.registers("gem0")["frames_tx"] >= 99
    assert not machine.events
