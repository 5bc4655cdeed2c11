"""The FSBL's SHA-256 and RSA, built for the host, against OpenSSL's."""

import ctypes
import hashlib
import random
import subprocess
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

FSBL = Path(__file__).parents[2] / "hypervisor" / "boot" / "zynq"
EXPONENT = 65537
# Modulo a prime, anyone can take roots. These two have the most carries, and the fewest.
PRIMES = [2**2048 - 1557, 2**2047 + 1919]


class Digest(ctypes.Structure):
    _fields_ = [("bytes", ctypes.c_uint8 * 32)]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("crypto") / "crypto.so"
    sources = [FSBL / "sha256.c", FSBL / "rsa.c"]
    subprocess.run(["gcc", "-O2", "-shared", "-fPIC", *sources, "-o", path], check=True)
    loaded = ctypes.CDLL(str(path))
    loaded.sha256.argtypes = [ctypes.c_char_p, ctypes.c_size_t] * 2
    loaded.sha256.restype = Digest
    loaded.rsa_verify.restype = ctypes.c_bool
    return loaded


def verifies(library, modulus, signature, message, exponent=EXPONENT):
    key = b"".join(n.to_bytes(256, "little") for n in (modulus, 2**4096 % modulus, exponent))
    digest = hashlib.sha256(message).digest()
    return library.rsa_verify(key, signature.to_bytes(256, "little"), digest)


def encoded(message):
    info = bytes.fromhex("3031 300D 0609 608648016503040201 0500 0420")
    return int.from_bytes(b"\1" + b"\xff" * 202 + b"\0" + info + hashlib.sha256(message).digest())


def root(number, prime):
    return pow(number, pow(EXPONENT, -1, prime - 1), prime)


def test_sha256_of_any_length_cut_anywhere(library):
    rng = random.Random(1)
    for length in [*range(260), 100_000]:
        data, cut = rng.randbytes(length), rng.randint(0, length)
        digest = library.sha256(data[:cut], cut, data[cut:], length - cut)
        assert bytes(digest) == hashlib.sha256(data).digest(), (length, cut)


def test_a_signature_of_openssl_suits_only_its_own_message(library):
    key = rsa.generate_private_key(EXPONENT, 2048)
    modulus = key.public_key().public_numbers().n
    for message in (bytes([n]) for n in range(50)):
        signature = int.from_bytes(key.sign(message, padding.PKCS1v15(), hashes.SHA256()))
        assert verifies(library, modulus, signature, message), (modulus, signature)
        assert not verifies(library, modulus, signature, message + b"!")
        assert not verifies(library, modulus, signature, message, exponent=3)


@pytest.mark.parametrize("prime", PRIMES, ids=["largest", "smallest"])
def test_extreme_moduli(library, prime):
    for message in (bytes([n]) for n in range(5)):
        assert verifies(library, prime, root(encoded(message), prime), message)
    for signature in (0, 1, prime - 1, prime, 2**2048 - 1):
        assert not verifies(library, prime, signature, b"")


def test_a_signature_must_be_below_the_modulus(library):
    prime = PRIMES[1]
    assert not verifies(library, prime, root(encoded(b""), prime) + prime, b"")


@pytest.mark.parametrize("byte", [0, 31, 32, 50, 51, 52, 150, 253, 254, 255])
def test_every_field_of_the_padding_counts(library, byte):
    prime = PRIMES[0]
    assert not verifies(library, prime, root(encoded(b"") ^ 1 << 8 * byte, prime), b"")
