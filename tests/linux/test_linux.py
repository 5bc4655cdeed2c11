"""Debian's Linux on the Zynq, booted from the flash with timing on, and used through its shell.

The tests share a machine, and each leaves it at a prompt with both cores running.
"""

import hashlib
import re

import pytest
from console import SHELL_PROMPT, Console

from twoworlds import Machine

pytestmark = pytest.mark.full

COMPLAINT = re.compile(r"(?i)oops|warning|\bbug\b|panic|unhandled|unable|failed|stall|abort")
CPU1_ONLINE = "/sys/devices/system/cpu/cpu1/online"


@pytest.fixture(scope="module")
def booted(images):
    console = Console(Machine("zynq7000", [images / "flash.bin"]))
    console.wait_for_shell()
    return console


@pytest.fixture
def linux(booted):
    yield booted
    assert list(filter(COMPLAINT.search, booted.machine.console.splitlines())) == []
    # Linux looks for the trace units, which have no model.
    assert [str(event) for event in booted.machine.events if event.unit != "coresight"] == []


def interrupts(linux, name):
    """How many each core has taken."""
    line = linux.ask(f"grep '{name}' /proc/interrupts")
    return [
        sum(counts)
        for counts in zip(*(map(int, row.split()[1:3]) for row in line.splitlines()), strict=True)
    ]


def instructions(linux):
    return linux.machine.statistics().cycles.groupby("core")["instructions"].sum().to_numpy()


def test_linux_finds_the_hardware(linux):
    cpus = linux.ask("cat /proc/cpuinfo")
    assert re.findall(r"processor\t: (\d)", cpus) == ["0", "1"]
    assert len(re.findall(r"Features.* neon vfpv3 ", cpus)) == cpus.count("part\t: 0xc09") == 2
    for line in (
        "Machine model: Digilent Zybo board",
        "L2C-310 cache controller enabled, 8 ways, 512 kB",
        "Switched to clocksource arm_global_timer",
        "armv7_cortex_a9 PMU driver, 7 counters",
        "Num_Chans-8 Num_Peri-4 Num_Events-16",
    ):
        assert line in linux.machine.console


@pytest.mark.parametrize("core", [0, 1])
def test_pinned_work_runs_on_its_core_and_is_interrupted_there(linux, core):
    ticks, before = interrupts(linux, "twd"), instructions(linux)
    loop = "awk 'BEGIN { for (i = 0; i < 20000; i++) sum += i; print sum }'"
    assert linux.ask(f"taskset {1 << core} {loop}") == str(sum(range(20000)))
    executed = instructions(linux) - before
    assert executed[core] > 5 * executed[1 - core]
    assert interrupts(linux, "twd")[core] > ticks[core]


def test_an_interrupt_can_be_moved_to_the_other_core(linux):
    number = linux.ask("grep xuartps /proc/interrupts").partition(":")[0]
    linux.ask(f"echo 2 > /proc/irq/{number}/smp_affinity")
    before, after = interrupts(linux, "xuartps"), interrupts(linux, "xuartps")
    linux.ask(f"echo 1 > /proc/irq/{number}/smp_affinity")
    assert after[0] == before[0] and after[1] > before[1]


def test_data_that_crosses_between_busy_cores_arrives_intact(linux):
    # Two pipelines at once, in opposite directions, with more data than the L2 holds.
    program = r'BEGIN { for (i = 0; i < 800; i++) printf "%799d\n", i * k }'
    pipeline = 'taskset $1 awk -v k=$1 "$p" | taskset $2 tee /tmp/$1 | taskset $1 sha256sum'
    linux.ask(f"p='{program}'; cross() {{ {pipeline} > /tmp/$1.sum; }}")
    linux.ask("cross 1 2 & cross 2 1; wait")
    for factor in (1, 2):
        data = "".join(f"{i * factor:799}\n" for i in range(800)).encode()
        assert linux.ask(f"cat /tmp/{factor}.sum").split()[0] == hashlib.sha256(data).hexdigest()
        assert linux.ask(f"md5sum /tmp/{factor}").split()[0] == hashlib.md5(data).hexdigest()
    assert min(interrupts(linux, "IPI")) > 0


def test_processes_that_share_a_core_keep_their_floating_point_state(linux):
    program = 'BEGIN { for (i = 1; i <= 8000; i++) s += i / (i + k) * 0.1; printf "%.17g\\n", s }'
    linux.ask(f"for k in 1 2 3 4; do awk -v k=$k '{program}' > /tmp/float$k & done; wait")
    expected = [0.0] * 4
    for i in range(1, 8001):
        expected = [s + i / (i + k) * 0.1 for k, s in enumerate(expected, 1)]
    assert [float(line) for line in linux.ask("cat /tmp/float?").split()] == expected


def test_both_cores_fork_and_exec_until_the_address_space_ids_wrap(linux):
    loop = "n=0; for i in $(seq 100); do n=$(/bin/expr $n + $i); done; echo sum $n"
    printed = linux.ask(f"taskset 1 sh -c '{loop}' & taskset 2 sh -c '{loop}'; wait")
    assert printed.count("sum 5050") == 2


def test_sleep_takes_simulated_time_and_few_instructions(linux):
    began, before = linux.machine.time, instructions(linux)
    first, last = map(float, linux.ask("cat /proc/uptime; sleep 3; cat /proc/uptime").split()[::2])
    assert linux.machine.time - began == pytest.approx(3, abs=0.05)
    assert last - first == pytest.approx(3, abs=0.03)
    assert sum(instructions(linux) - before) < 20e6


def test_ctrl_c_ends_a_program(linux):
    linux.machine.send("sleep 1000\r")
    assert linux.machine.run("100ms", until=SHELL_PROMPT) == "time"
    linux.machine.send("\x03")
    linux.wait_for(SHELL_PROMPT, "100ms")
    assert linux.ask("echo $?") == "130"


def test_cpu1_is_unplugged_and_plugged_in_again(linux):
    for _ in range(2):
        linux.ask(f"echo 0 > {CPU1_ONLINE}")
        before = instructions(linux)
        assert linux.ask("nproc") == "1"
        assert instructions(linux)[1] == before[1]
        linux.ask(f"echo 1 > {CPU1_ONLINE}")
        assert linux.ask("taskset 2 cut -d' ' -f39 /proc/self/stat") == "1"


def test_dmatest_copies_on_every_channel(linux):
    before = sum(interrupts(linux, "dmac"))
    linux.ask("cd /sys/module/dmatest/parameters; echo 5 > iterations; echo > channel")
    printed = linux.ask("echo 1 > run; cat wait; sleep 0.1; cd /")
    assert printed.count("summary 5 tests, 0 failures") == 8
    # One interrupt serves all the channels that are done by then.
    assert 5 <= sum(interrupts(linux, "dmac")) - before <= 40


@pytest.mark.parametrize("core", [0, 1])
def test_perf_counts_instructions_and_cycles(linux, core):
    before = interrupts(linux, "arm-pmu")[core]
    executed, cycles = map(int, linux.ask(f"taskset {1 << core} count_events").split())
    assert executed == pytest.approx(2_000_000, rel=0.05)
    assert 1_000_000 <= cycles < 3_000_000
    assert interrupts(linux, "arm-pmu")[core] - before == pytest.approx(cycles // 250_000, abs=1)


def test_a_gpio_input_is_read_and_interrupts(linux):
    base = int(linux.ask("cat /sys/class/gpio/gpiochip*/base"))
    pin = f"/sys/class/gpio/gpio{base + 10}"
    linux.ask(f"echo {base + 10} > /sys/class/gpio/export; echo both > {pin}/edge")
    for level in (1, 0):
        linux.machine.drive_pins(level << 10)
        assert linux.ask(f"cat {pin}/value") == str(level)
    assert sum(interrupts(linux, "gpiolib")) == 2


def test_the_watchdog_barks_when_it_is_no_longer_fed(linux):
    linux.ask("watchdog -T 1 -t 300ms /dev/watchdog; sleep 3")
    assert sum(interrupts(linux, "watchdog")) == 0
    linux.ask("killall -STOP watchdog")
    linux.wait_for("Watchdog timed out", "2.5s")
    linux.ask("killall watchdog; killall -CONT watchdog")


def test_reboot_goes_through_the_rom_and_comes_back_on_both_cores(linux):
    linux.machine.send("touch /tmp/old; reboot -f\r")
    assert re.search("Restarting system.*U-Boot SPL.*Booting Linux", linux.wait_for_shell(), re.S)
    assert linux.ask("ls /tmp; nproc") == "2"
