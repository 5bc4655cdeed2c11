"""TZ-Linux under Nizza, used through its shell. Tests that share a machine leave it at a prompt."""

import hashlib
import random
import re
import struct
from pathlib import Path

import pytest
from console import SHELL_PROMPT, Console

import twoworlds
from twoworlds import Machine, load_system
from twoworlds._linux import native_linux

pytestmark = pytest.mark.full

PEER = "192.0.2.1"
LINK = f"ifconfig eth0 192.0.2.2 up; until ping -c 1 -W 1 {PEER} >/dev/null; do :; done"
COMPLAINT = re.compile(r"(?i)oops|warning|\bbug\b|panic|unhandled|unable|fail|stall|abort")
PERIOD = 0.002
REALTIME = {
    "kind": "task",
    "program": "realtime",
    "priority": 100,
    "threads": 2,
    "devices": ["ttc0"],
    "tick": f"{PERIOD * 1000:.0f}ms",
    "defines": {"REPORT_EVERY": 1 << 30},
}
DIRECT = {
    "ethernet": None,
    "linux.network": None,
    "linux.devices": ["global_timer", "gem0"],
    "linux.linux.script": LINK,
}


def boot(settings):
    system = load_system("nizza-linux", {f"partitions.{key}": v for key, v in settings.items()})
    console = Console(Machine.from_system(system))
    console.wait_for_shell()
    return console


def checked(console):
    yield console
    assert list(filter(COMPLAINT.search, console.ask("dmesg").splitlines())) == []
    assert console.machine.events == []
    assert twoworlds.vm_counts(console.machine)["refused"]["linux"] == 0


@pytest.fixture(scope="module")
def linux():
    paint = str(Path(__file__).with_name("guest") / "paint.c")
    yield from checked(boot({"realtime": REALTIME, "linux.linux.programs": [paint]}))


@pytest.fixture(scope="module")
def direct():
    yield from checked(boot(DIRECT))


@pytest.fixture(scope="module")
def native():
    console = Console(Machine("zynq7000", [native_linux(LINK, command_line="quiet").elf]))
    console.wait_for_shell()
    return console


def md5(content):
    return hashlib.md5(content).hexdigest()


def task_word(machine, name):
    return int.from_bytes(machine.variable(name, "realtime"), "little")


def assert_every_period_was_met(machine):
    assert task_word(machine, "periods") == pytest.approx(machine.time / PERIOD, abs=3)
    assert task_word(machine, "missed") == 0
    assert 0 < task_word(machine, "worst") < 20_000  # cycles


def test_the_shell_runs_in_the_normal_world(linux):
    assert linux.ask("echo $((6 * 7)); cat /proc/device-tree/model").startswith("42\nNizza VM")
    cycles = linux.machine.statistics().cycles.groupby("state")["instructions"].sum()
    assert cycles["non-secure"] > cycles["secure"] > 0


def test_pasted_text_arrives_whole(linux):
    lines = [f"{n:04} " * 12 for n in range(40)]
    linux.machine.send("md5sum\r")
    linux.machine.run("20ms")
    linux.machine.send("\r".join([*lines, "\x04"]))
    assert md5("\n".join([*lines, ""]).encode()) in linux.wait_for(SHELL_PROMPT)


def test_more_output_than_the_consoles_buffer_arrives_whole(linux):
    assert linux.ask("seq 1500").split() == [str(n) for n in range(1, 1501)]


def test_sleep_takes_its_ticks_and_leaves_the_core_to_the_secure_world(linux):
    def state():
        counts = twoworlds.vm_counts(linux.machine).loc["linux"]
        executed = linux.machine.statistics().cycles["instructions"].sum()
        return linux.machine.time, counts["injected_timer"], executed

    before = state()
    first, last = map(float, linux.ask("cat /proc/uptime; sleep 2; cat /proc/uptime").split()[::2])
    seconds, ticks, executed = (now - then for now, then in zip(state(), before, strict=True))
    assert seconds == pytest.approx(2, abs=0.05)
    assert last - first == pytest.approx(2, abs=0.03)
    assert ticks == pytest.approx(100 * seconds, abs=1)
    assert executed < 20e6


def test_the_disk_is_read_and_written(linux):
    # More pages in one request than the ring has slots.
    data = random.Random(1).randbytes(600 * 512)
    disk = linux.machine.address_of("disk", "linux_vmm")
    linux.machine.write(disk + 512, data)
    read = f"dd if=/dev/nzd bs={len(data)} skip=512 count=1 iflag=direct,skip_bytes status=none"
    assert linux.ask(f"{read} | tee /tmp/data | md5sum").split()[0] == md5(data)
    linux.ask("dd if=/tmp/data of=/dev/nzd bs=4k seek=256 conv=fsync")
    assert linux.machine.read(disk + (1 << 20), len(data) + 1) == data + b"\0"
    assert "No space left" in linux.ask("dd if=/tmp/data of=/dev/nzd bs=4k seek=1023")


def test_the_screen_shows_a_mapping_and_then_a_write(linux):
    expected = bytearray(b"".join(struct.pack("<H", n % 65536) for n in range(320 * 240)))
    assert linux.ask("paint") == "320x240"
    assert linux.machine.variable("pixels", "linux_vmm") == expected
    linux.ask("printf %700d 7 | dd of=/dev/fb0 bs=1000 seek=9 conv=notrunc")
    expected[9000:9700] = b"%700d" % 7
    assert linux.machine.variable("pixels", "linux_vmm") == expected
    assert linux.ask("md5sum /dev/fb0").split()[0] == md5(expected)


@pytest.mark.parametrize("access", ["linux", "direct", "native"])
def test_wget_fetches_a_file_intact(request, access):
    console, size = request.getfixturevalue(access), 1_000_000
    served = bytes(n * 2654435761 % 2**32 >> 24 for n in range(size))
    assert console.ask(f"wget -qO - http://{PEER}/{size} | md5sum").split()[0] == md5(served)


@pytest.mark.parametrize("access", ["linux", "direct"])
def test_the_link_goes_down_and_comes_back(request, access):
    console = request.getfixturevalue(access)
    assert "unreachable" in console.ask(f"ifconfig eth0 down; ping -c 1 {PEER}")
    assert " 0% packet loss" in console.ask(f"{LINK}; ping -c 1 -s 1472 {PEER}")


def test_only_a_direct_guest_reaches_the_controller(linux, direct):
    base = 0xE000_B000
    assert direct.machine.why(base).allowed and not linux.machine.why(base).allowed


def test_a_busy_linux_leaves_the_real_time_task_its_period(linux):
    flood = "dd if=/dev/zero of=/dev/null bs=4M count=4"
    linux.ask(f"{flood} & wget -qO /dev/nzd http://{PEER}/1000000; sync; wait")
    assert_every_period_was_met(linux.machine)


def test_a_panic_leaves_the_real_time_task_its_period():
    settings = {"partitions.realtime": REALTIME, "partitions.linux.linux.script": "exit"}
    machine = Machine.from_system(load_system("nizza-linux", settings))
    Console(machine).wait_for("end Kernel panic")
    before = task_word(machine, "periods")
    machine.run("100ms")
    assert task_word(machine, "periods") - before == pytest.approx(0.1 / PERIOD, abs=1)
    assert_every_period_was_met(machine)


def test_two_linuxes_with_no_devices_keep_time_and_power_off():
    script = "sleep 1; echo {} $(ls /dev/nzd /dev/fb0 /sys/class/net 2>/dev/null); poweroff -f"
    vms = {name: {"linux": {"script": script.format(name)}} for name in ("first", "second")}
    machine = Machine.from_system(load_system("nizza-linux", {"partitions": vms}))
    machine.run("2s")
    for name in vms:
        assert f"{name} /sys/class/net: lo" in machine.console
    counts = twoworlds.vm_counts(machine)
    machine.run("100ms")
    assert twoworlds.vm_counts(machine).equals(counts)
