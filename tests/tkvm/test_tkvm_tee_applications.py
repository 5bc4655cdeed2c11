"""The key store and the attestation service, checked with another implementation's ECDSA."""

import hashlib
import re
import struct

import pytest
from cryptography.exceptions import InvalidSignature
from tee_rig import (
    ATTESTATION,
    HERE,
    KEYS,
    OPEN,
    SECURE_FLASH,
    Attest,
    Error,
    Keys,
    Raw,
    Rig,
    verify,
)

import twoworlds

KNOWN = (HERE / "known.txt").read_bytes()
PSCI_SYSTEM_RESET = 0x8400_0009


def slot(number):
    return Raw(1, number)


@pytest.fixture(scope="module")
def rig():
    return Rig()


def test_the_stock_system_gets_a_signature():
    machine = twoworlds.Machine.from_system("tee-signer")
    machine.run("500ms", until="result 0x0\n")
    key, signature = re.search(
        r"key (04\w+)\nsignature (\w+)\nresult 0x0", machine.console
    ).groups()
    verify(bytes.fromhex(key), bytes.fromhex(signature), b"hello from the Normal world")


def test_a_key_is_its_identitys_alone(rig):
    alice, bob = rig.client(1, b"alice").open(KEYS), rig.client(2, b"bob").open(KEYS)
    assert rig.client(3).request(OPEN, 0, 0, application=KEYS).result == Error.ACCESS_DENIED
    alice(Keys.GENERATE, slot(0))
    assert alice.invoke(Keys.GENERATE, slot(0)).result == Error.ACCESS_CONFLICT
    assert alice.invoke(Keys.GENERATE, slot(Keys.SLOTS)).result == Error.BAD_PARAMETERS
    for command, *rest in ((Keys.PUBLIC_KEY, 65), (Keys.SIGN, b"text", 64), (Keys.DELETE,)):
        assert bob.invoke(command, slot(0), *rest).result == Error.ITEM_NOT_FOUND
        assert alice.invoke(command, slot(1), *rest).result == Error.ITEM_NOT_FOUND

    bob(Keys.GENERATE, slot(0))
    signature = alice(Keys.SIGN, slot(0), b"text", 100)[2]
    verify(alice(Keys.PUBLIC_KEY, slot(0), 100)[1], signature, b"text")
    with pytest.raises(InvalidSignature):
        verify(bob(Keys.PUBLIC_KEY, slot(0), 100)[1], signature, b"text")

    short = alice.invoke(Keys.SIGN, slot(0), b"text", 63)
    assert (short.result, len(short.outputs[2])) == (Error.SHORT_BUFFER, 64)
    alice(Keys.DELETE, slot(0))
    assert alice.invoke(Keys.PUBLIC_KEY, slot(0), 65).result == Error.ITEM_NOT_FOUND
    assert rig.rtos["tick_worst_lateness"] < 50 * 20  # 20 us


def test_a_key_survives_a_reboot_under_another_client_number():
    rig = Rig()
    session = rig.client(1, b"alice").open(KEYS)
    session(Keys.GENERATE, slot(5))
    key = session(Keys.PUBLIC_KEY, slot(5), 65)[1]
    rig.normal.start("call", PSCI_SYSTEM_RESET)
    for function, image in (("bl1_main", "bl1"), ("tick_start", "normal")):
        assert rig.machine.run_to(function, image, time="1s") == "breakpoint"
    assert rig.client(1, b"bob").open(KEYS).invoke(Keys.DELETE, slot(5)).result
    verify(key, rig.client(4, b"alice").open(KEYS)(Keys.SIGN, slot(5), b"later", 64)[2], b"later")


@pytest.mark.full
def test_a_block_that_is_not_blank_is_erased_first():
    rig = Rig()
    rig.machine.write(SECURE_FLASH, bytes(1 << 19))
    session = rig.client(1, b"alice").open(KEYS)
    session(Keys.GENERATE, slot(0))
    assert session(Keys.PUBLIC_KEY, slot(0), 65)[1][0] == 4
    assert rig.machine.read(SECURE_FLASH + (1 << 19) - 4, 4) == b"\xff" * 4
    assert rig.rtos["periods"] >= 500


def test_an_image_is_measured_against_its_reference(rig):
    session = rig.client(4).open(ATTESTATION)

    def verdict(name, *parts):
        for part in parts:
            session(Attest.MEASURE, part)
        return session.invoke(Attest.VERIFY, name).result

    assert verdict(b"known", KNOWN[:7], b"", KNOWN[7:]) == 0
    assert verdict(b"known", KNOWN[:-1]) == verdict(b"known") == Error.SECURITY
    assert verdict(b"know", KNOWN) == verdict(b"", KNOWN) == Error.ITEM_NOT_FOUND
    assert verdict(b"known", KNOWN) == 0
    assert verdict(bytes(33)) == Error.BAD_PARAMETERS


def test_a_report_is_signed_whatever_it_says(rig):
    client, nonce = rig.client(5), bytes(range(32))
    session = client.open(ATTESTATION)
    assert session.invoke(Attest.REPORT, nonce, 104, 64).result == Error.BAD_STATE
    key = client.open(ATTESTATION)(Attest.PUBLIC_KEY, 65)[0]
    for image, result in ((KNOWN, 0), (b"forged", Error.SECURITY)):
        session(Attest.MEASURE, image)
        session.invoke(Attest.VERIFY, b"known")
        _, report, signature, _ = session(Attest.REPORT, nonce, 200, 64)
        digest = hashlib.sha256(image).digest()
        assert report == struct.pack("<2I32s32s32s", 1, result, b"known", digest, nonce)
        verify(key, signature, report)
    assert session.invoke(Attest.REPORT, nonce, 103, 64).result == Error.SHORT_BUFFER
    assert session.invoke(Attest.REPORT, nonce[1:], 104, 64).result == Error.BAD_PARAMETERS
