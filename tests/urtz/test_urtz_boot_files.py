"""The [boot] table, its key files, and what `build` writes."""

import re
import shutil
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519, rsa

import twoworlds
from twoworlds import InputError, load_system
from twoworlds._document import stock
from twoworlds._urtz.keys import FILES, Keys

AWKWARD = "my keys, [v2] } $(touch x) -w 'é'"


def pem(key, encryption=None):
    return key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        encryption or serialization.NoEncryption(),
    )


def cli(*arguments):
    command = [sys.executable, "-m", "twoworlds", *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)


@pytest.fixture(scope="module")
def keys():
    return Keys.generate()


@pytest.fixture
def system(tmp_path, keys):
    (tmp_path / AWKWARD).mkdir()
    keys.write(tmp_path / AWKWARD)
    lines = "".join(f'{role} = "{AWKWARD}/{name}"\n' for role, name in FILES)
    text = stock("system")["urtz-secure-boot"].read_text()
    (tmp_path / "system.toml").write_text(f"{text}\n[boot.keys]\n{lines}")
    return tmp_path / "system.toml"


def test_what_build_writes_boots_on_the_board_beside_it_and_on_no_other(system, keys):
    (system.parent / AWKWARD / FILES.primary).write_bytes(pem(keys.primary))  # as OpenSSL 3 does
    out = system.parent / AWKWARD / "out"
    assert "Keep it secret" in cli("build", system, "--out", out).stderr
    board = out / "fused-board.toml"
    assert board.stat().st_mode & 0o077 == 0
    secret = keys.aes["0"].encode()
    assert [path for path in out.iterdir() if secret in path.read_bytes()] == [board]
    result = cli("run", "--board", board, out / "BOOT.BIN", "--time", "50ms")
    assert (result.returncode, result.stdout[:17]) == (0, "hello from first\n")
    result = cli("run", "--board", "zynq7000", out / "BOOT.BIN", "--time", "50ms")
    assert (result.returncode, result.stdout) == (1, "")
    assert "lockdown" in result.stderr


def test_throw_away_keys_are_kept_and_marked(tmp_path):
    first, second = (twoworlds.build(load_system("urtz-secure-boot")) for _ in range(2))
    assert first.flash.read_bytes() == second.flash.read_bytes()
    first.save(tmp_path)
    assert "SIMULATION ONLY" in (tmp_path / "fused-board.toml").read_text().splitlines()[0]


def test_fuses_that_the_user_has_set_stay():
    settings = {"boot.ppk_hash": "ab" * 32, "boot.secure_boot_only": False}
    fuses = twoworlds.build(load_system("urtz-secure-boot", settings)).board.parameters()
    assert {name: fuses[name] for name in settings} == settings
    assert fuses["boot.rsa_required"]


@pytest.mark.parametrize(
    ("role", "content", "message"),
    [
        ("primary", None, "there is no such file"),
        ("aes", None, "there is no such file"),
        ("primary", lambda _: b"", "not a private key in PEM form"),
        ("secondary", lambda keys: pem(keys.secondary)[:-200], "not a private key in PEM form"),
        ("primary", lambda _: pem(ed25519.Ed25519PrivateKey.generate()), "RSA key of 2048 bits"),
        ("primary", lambda _: pem(rsa.generate_private_key(65537, 1024)), "RSA key of 2048 bits"),
        ("secondary", lambda _: pem(rsa.generate_private_key(3, 2048)), "must be 65537"),
        (
            "primary",
            lambda keys: pem(keys.primary, serialization.BestAvailableEncryption(b"secret")),
            "it has a passphrase",
        ),
        ("aes", lambda _: b"\xff\0", "Key 0 <64 hexadecimal digits>"),
        ("aes", lambda _: b"Key 0 " + b"a" * 63 + b";", "Key 0 <64 hexadecimal digits>"),
        ("aes", lambda _: b"Key 0 " + b"a" * 64 + b";", "Key StartCBC <32 hexadecimal digits>"),
    ],
)
def test_a_bad_key_file_is_named(system, keys, role, content, message):
    path = system.parent / AWKWARD / getattr(FILES, role)
    path.unlink()
    if content:
        path.write_bytes(content(keys))
    place = rf"system\.toml:\d+: boot\.keys\.{role}: {re.escape(str(path))}: "
    with pytest.raises(InputError, match=f"{place}.*{re.escape(message)}"):
        twoworlds.build(load_system(system))


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("urtz-native", {"boot": {}}, "this system has none"),
        ("urtz-secure-boot", {"boot.keys.primary": "mine.pem"}, "secondary.*this key is required"),
        ("urtz-secure-boot", {"boot.key_store": "flash"}, "'efuse' or 'battery'"),
        ("urtz-secure-boot", {"boot.key": "mine.pem"}, "unknown key"),
        ("urtz-secure-boot", {"partitions.fsbl.program": "idle"}, "this name is taken"),
    ],
)
def test_a_bad_table_is_refused(name, settings, message):
    with pytest.raises(InputError, match=message):
        load_system(name, settings)


def test_a_missing_bootgen_is_named(monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: None if name == "bootgen" else which(name))
    with pytest.raises(InputError, match="apt-get install xilinx-bootgen"):
        twoworlds.build(load_system("urtz-secure-boot"))


@pytest.mark.full
def test_an_image_larger_than_the_flash_is_refused(tmp_path):
    source = tmp_path / "big.c"
    source.write_text("volatile char big[16 << 20] = {1};\nint main(void) { return *big; }\n")
    settings = {"partitions.first.program": None, "partitions.first.sources": [str(source)]}
    with pytest.raises(InputError, match=r"\d+ bytes too big for flash"):
        twoworlds.build(load_system("urtz-secure-boot", settings))
