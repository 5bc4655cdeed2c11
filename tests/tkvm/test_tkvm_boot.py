"""Trusted boot. All but its last stage need Trusted Firmware-A to be built again."""

import subprocess
import sys

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from twoworlds import InputError, Machine, build, load_system

FLASH = 0x0800_0000
LINUX = {"partitions.normal": {"linux": {"script": "echo init has started"}}}
SIGNED = "result 0x0\n"


def system(settings=None, **boot):
    return load_system("tee-trusted-boot", {"boot": boot, **(settings or {})})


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
    assert len(starts) == 8
    for start in starts:
        machine = Machine.from_system(system())
        machine.write(FLASH + start + 3, b"1")
        assert_refused(machine, "the next image")


@pytest.mark.full
@pytest.mark.parametrize(
    "fuses",
    [{"root_key_hash": "12" * 32}, {"trusted_counter": 32}, {"non_trusted_counter": 224}],
)
def test_another_chips_key_and_an_older_version_are_refused(fuses):
    settings = {f"fuses.{name}": value for name, value in fuses.items()}
    assert_refused(Machine.from_system(system(settings)), "the next image")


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
