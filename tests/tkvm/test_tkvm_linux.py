"""The whole of T-KVM, used through Linux's shell. The tests share one boot, on four CPUs."""

import re
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

from linux.console import Console
from twoworlds import Machine, load_system
from twoworlds._tkvm.readings import rtos_ticks

pytestmark = pytest.mark.full

LINUX = "partitions.normal.linux"
VMS = Path(__file__).with_name("vms")
TICK = 1e-3
DENIED, INVALID, UNKNOWN_CALL = (code % 2**32 for code in (-3, -2, -1))
ACCESS_DENIED, BAD_PARAMETERS = 0xFFFF_0001, 0xFFFF_0006


@pytest.fixture(scope="module")
def linux():
    settings = {f"{LINUX}.cpus": 4}
    for name in ("owner", "intruder"):
        settings[f"{LINUX}.vms.{name}"] = {"bare_metal": str(VMS / f"{name}.c"), "size": "1MiB"}
    console = Console(Machine.from_system(load_system("tkvm", settings)))
    console.wait_for_shell()
    yield console
    assert console.ask("dmesg -r | grep '^<[0-4]>'") == ""  # warnings, and worse
    # Linux sets up every interrupt, and the GIC ignores that for the Secure ones.
    assert [event for event in console.machine.events if event.unit != "GIC"] == []


@pytest.fixture(scope="module")
def owner(linux):
    """The session of a VM that keeps running."""
    linux.ask("vm owner >> /tmp/owner & until grep -qs session /tmp/owner; do usleep 20000; done")
    yield int(re.search(r"session (\d+) is intact", linux.ask("cat /tmp/owner"))[1])
    linux.ask("killall launch; wait")


def signer(printed, message):
    """Checks the signature, and returns its key."""
    key, signature = (re.search(rf"{name} (\w+)", printed) for name in ("key", "signature"))
    assert key and signature, printed
    public = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), bytes.fromhex(key[1]))
    halves = int(signature[1][:64], 16), int(signature[1][64:], 16)
    public.verify(utils.encode_dss_signature(*halves), message, ec.ECDSA(hashes.SHA256()))
    return key[1]


def denial(linux, command):
    """The subject and the object of the one denial that it causes."""
    before = linux.ask("dmesg | grep avc")
    printed = linux.ask(f"{command}; usleep 20000")
    (line,) = linux.ask("dmesg | grep avc").removeprefix(before).strip().splitlines()
    assert "Permission denied" in printed and "denied" in line and "permissive=0" in line
    return re.search(r"scontext=\w+:\w+:(\S+) tcontext=\w+:\w+:(\S+)", line).groups()


def test_psci_starts_four_cpus_in_el2_and_keeps_the_rtos_s(linux):
    assert "All CPU(s) started at EL2" in linux.ask("dmesg | grep started")
    cpus = "/sys/devices/system/cpu"
    assert linux.ask(f"cat {cpus}/online") == "0-3"
    assert linux.ask(f"echo 0 > {cpus}/cpu2/online; cat {cpus}/online") == "0-1,3"
    assert linux.ask(f"echo 1 > {cpus}/cpu2/online; cat {cpus}/online") == "0-3"
    assert linux.ask(f"echo 0 > {cpus}/cpu0/online; cat {cpus}/online").endswith("\n0-3")


def test_a_host_program_gets_a_signature_on_any_cpu(linux):
    keys = {signer(linux.ask(f"taskset {mask} sign hello"), b"hello") for mask in (1, 8)}
    assert len(keys) == 1


@pytest.mark.parametrize("cpus", [1, 4], ids=["on the RTOS's CPU", "on another"])
def test_a_guest_gets_a_signature_while_the_rtos_keeps_its_tick(linux, cpus):
    machine = linux.machine
    start, before = machine.time, rtos_ticks(machine).handled
    key = signer(linux.ask(f"taskset {cpus} vm first"), b"from the first VM")
    ticks = rtos_ticks(machine)
    assert ticks.handled - before == pytest.approx((machine.time - start) / TICK, abs=1)
    assert ticks.worst_lateness < TICK / 10
    assert key != signer(linux.ask("sign hello"), b"hello")


def test_a_guest_has_a_shell_and_gets_its_answers_by_interrupt(linux):
    linux.machine.send("vm second\r")
    linux.wait_for("second: linux# ")
    guest = {"prompt": "second: linux# "}
    keys = {signer(linux.ask(f"sign {text}", **guest), text.encode()) for text in ("a", "b")}
    assert len(keys) == 1
    assert int(linux.ask("grep tee /proc/interrupts", **guest).split()[2]) > 0
    linux.ask("poweroff -f")
    assert linux.ask("echo $?") == "0"


def test_a_launcher_that_is_killed_in_a_request_leaves_its_window_usable(linux):
    linux.ask("vm first & usleep 100000; kill -9 $!; wait")  # its image is being measured
    printed = linux.ask("vm first > /tmp/first & sign meanwhile; sign meanwhile; wait")
    assert signer(printed, b"meanwhile") != signer(
        linux.ask("cat /tmp/first"), b"from the first VM"
    )


def test_a_second_vm_is_refused_the_session_and_the_memory_by_the_tee(linux, owner):
    printed = linux.ask("vm intruder")
    results = {what: int(result) for what, result in re.findall(r": (.*) = (\d+)", printed)}
    assert results[f"close {owner}"] == ACCESS_DENIED
    assert {results[f"as kernel {call}"] for call in (1, 2, 4, 5)} == {DENIED}
    assert results["words in window 0"] == 0
    assert results["message outside 0"] == INVALID
    assert results["memory outside 0"] == BAD_PARAMETERS
    assert results["PSCI's SYSTEM_OFF 0"] == UNKNOWN_CALL
    assert printed.endswith("intruder is stopped: it has nothing at 0x40100000")
    since = linux.ask(": > /tmp/owner; usleep 250000; cat /tmp/owner")
    assert set(since.splitlines()) == {f"owner: session {owner} is intact"}


def test_a_window_has_one_user_at_a_time(linux, owner):
    assert linux.ask("vm owner") == "launch: /dev/tee-owner: Device or resource busy"


def test_selinux_denies_a_vm_the_image_and_the_window_of_another(linux, owner):
    assert denial(linux, "vm second /vms/first") == ("vm_t:s0:c2", "image_t:s0:c1")
    as_second = "echo -n system_u:system_r:vm_t:s0:c2 > /proc/self/attr/exec"
    command = f"({as_second}; exec launch /dev/tee-owner /vms/second 32)"
    assert denial(linux, command) == ("vm_t:s0:c2", "window_t:s0:c3")


@pytest.mark.parametrize(
    ("command", "label"),
    [
        ("cat /dev/tee-owner", "window_t:s0:c3"),
        ("cat /proc/$(pidof launch)/mem", "vm_t:s0:c3"),
        ("cat /dev/kvm", "kvm_t:s0"),
        ("rm -f /bin/launch", "launcher_t:s0"),
    ],
)
def test_selinux_keeps_the_host_s_root_from_the_vms(linux, owner, command, label):
    assert denial(linux, command) == ("host_t:s0-s0:c1.c6", label)


@pytest.mark.parametrize(
    "change",
    [
        "printf x | dd of=/tmp/image bs=1 seek=100 conv=notrunc 2> /dev/null",
        "printf x >> /tmp/image",
        "cp /vms/owner /tmp/image",
    ],
    ids=["changed", "longer", "another VM's"],
)
def test_a_tampered_image_is_refused(linux, change):
    linux.ask(f"cp /vms/intruder /tmp/image; {change}")
    assert linux.ask("vm intruder /tmp/image; echo $?").splitlines() == [
        "launch: intruder is refused: this is not the image that the TEE knows",
        "1",
    ]
