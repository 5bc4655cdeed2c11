"""Trusted boot. All but its last stage need Trusted Firmware-A to be built again."""

import subprocess
import sys
from collections import defaultdict

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from tee_rig import Rig

from twoworlds import InputError, Machine, build, load_system
from twoworlds._tkvm.tee import Checks
from twoworlds._tkvm.trusted_boot import Signer

FLASH, BL1 = 0x0800_0000, 0x0BEC_0000
LINUX = {"partitions.normal": {"linux": {"script": "echo init has started"}}}
SIGNED = "result 0x0\n"


def system(settings=None, **boot):
    return load_system("tee-trusted-boot", {"boot": boot, **(settings or {})})


def test_the_key_for_simulation_signs_the_same_each_time(tmp_path):
    (tmp_path / "image").write_bytes(b"image")
    parts = defaultdict(lambda: tmp_path / "image")
    first, second = (Signer.of(None, Checks()).certificates(parts) for _ in range(2))
    assert [f.read_bytes() for f in first.values()] == [f.read_bytes() for f in second.values()]


def assert_boots(machine, until=SIGNED):
    machine.run("5s", until=until)
    assert machine.console.startswith("trusted boot: the Normal world is as it was built\n")
    assert until in machine.console


def assert_refused(machine, what):
    """Nothing runs in the Normal world."""
    assert machine.run_to_world_switch(time="5s") == "exit", machine.console
    assert machine.exit_status == 1
    assert what in machine.console and machine.console.endswith(" is refused\n")


def test_the_tee_starts_the_normal_world_that_it_knows():
    assert_boots(Machine.from_system(system(root="tee")))


def test_the_tee_refuses_another():
    tampered = Machine.from_system(system(root="tee", tamper="normal"))
    assert_refused(tampered, "the Normal world's program is refused")


def test_the_normal_world_can_program_the_boot_flash_but_for_bl1():
    rig = Rig()
    for address in (FLASH, BL1):
        before = rig.machine.read(address, 4)
        rig.normal.do("program_flash", address)
        rig.machine.run("100us")
        assert any(before) and rig.machine.read(address, 4) == (
            before if address == BL1 else bytes(4)
        )


@pytest.mark.full
def test_the_whole_chain_boots():
    assert_boots(Machine.from_system("tee-trusted-boot"))


@pytest.mark.full
@pytest.mark.parametrize(
    ("stage", "said"),
    [("bl2", "load BL2"), ("bl31", "id 3 (-80)"), ("rtos", "id 4 (-80)"), ("normal", "id 5 (-80)")],
)
def test_a_tampered_stage_is_refused_by_the_one_before(stage, said):
    assert_refused(Machine.from_system(system(tamper=stage)), said)


@pytest.mark.full
def test_a_broken_package_does_not_start_a_firmware_update():
    machine = Machine.from_system(system())
    machine.write(FLASH, bytes(4))
    assert_refused(machine, "the next image")


@pytest.mark.full
def test_each_certificate_is_checked():
    package, start, starts = Machine.from_system(system()).read(FLASH, 1 << 20), 0, []
    while (start := package.find(b"\x17\x0d000101000000Z", start + 1)) > 0:  # its first date
        starts.append(start)
    victims = ["id 3", "id 3", "id 4", "id 5", "FW_CONFIG", "id 3", "id 4", "id 5"]
    for start, victim in zip(starts, victims, strict=True):
        machine = Machine.from_system(system())
        machine.write(FLASH + start + 3, b"1")
        assert_refused(machine, victim)


@pytest.mark.full
@pytest.mark.parametrize(
    ("fuse", "value", "victim"),
    [
        ("root_key_hash", "12" * 32, "FW_CONFIG"),
        ("trusted_counter", 32, "FW_CONFIG"),
        ("non_trusted_counter", 224, "id 5"),
    ],
)
def test_another_chips_key_and_an_older_version_are_refused(fuse, value, victim):
    assert_refused(Machine.from_system(system({f"fuses.{fuse}": value})), victim)


@pytest.mark.full
def test_what_build_writes_with_a_users_key_boots_only_on_its_fused_board(tmp_path):
    def cli(*arguments):
        command = [sys.executable, "-m", "twoworlds", *arguments]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    key, form = tmp_path / "root.pem", serialization.PrivateFormat.PKCS8
    key.write_text("no key")
    with pytest.raises(InputError, match=r"boot\.key.*not a private key"):
        build(system(key=str(key)))
    secret = rsa.generate_private_key(65537, 2048)
    key.write_bytes(
        secret.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption())
    )
    build(system(key=str(key))).save(tmp_path / "own")
    assert "FOR SIMULATION ONLY" in cli("build", "tee-trusted-boot", "--out", tmp_path).stderr
    for folder, status, last in ((tmp_path / "own", 0, SIGNED), (tmp_path, 1, " is refused\n")):
        board = folder / "fused-board.toml"
        result = cli("run", "--board", board, tmp_path / "own/flash.elf", "--time", "500ms")
        assert (result.returncode, result.stdout[-len(last) :]) == (status, last)


@pytest.mark.full
def test_linux_reaches_its_init():
    assert_boots(Machine.from_system(system(LINUX)), "init has started")


@pytest.mark.full
@pytest.mark.parametrize(
    ("root", "stage"),
    [("fuses", "kernel"), ("tee", "loader"), ("tee", "initramfs"), ("tee", "device-tree")],
)
def test_a_tampered_linux_is_refused(root, stage):
    machine = Machine.from_system(system(LINUX, root=root, tamper=stage))
    assert_refused(machine, f"the {stage.replace('-', ' ')} is refused")
