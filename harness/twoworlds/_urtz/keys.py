"""The keys of a secure boot: a user's own, or throw-away ones. No message shows any of them."""

import hashlib
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from twoworlds._document import Document, is_file, read_file
from twoworlds._output import naming, scratch_in
from twoworlds._toolchain import cache_folder
from twoworlds._urtz.system_file import KeyFiles

_BITS, _EXPONENT = 2048, 65537
_AES_DIGITS = {"0": 64, "StartCBC": 32, "HMAC": 64}
FILES = KeyFiles(primary="primary.pem", secondary="secondary.pem", aes="aes.nky")

Key = TypeVar("Key")


@dataclass(frozen=True, repr=False)
class Keys:
    primary: rsa.RSAPrivateKey
    secondary: rsa.RSAPrivateKey
    aes: dict[str, str]  # hexadecimal, by the names in a .nky file

    @classmethod
    def generate(cls) -> Self:
        primary, secondary = (rsa.generate_private_key(_EXPONENT, _BITS) for _ in range(2))
        aes = {name: secrets.token_hex(digits // 2) for name, digits in _AES_DIGITS.items()}
        return cls(primary, secondary, aes)

    @classmethod
    def read(cls, document: Document, files: KeyFiles | None) -> Self:
        folder = document.path.parent if files else _throw_away_keys()

        def one(role: str, parse: Callable[[bytes], Key]) -> Key:
            path = folder / getattr(files or FILES, role)
            try:
                if not is_file(path):
                    raise ValueError("there is no such file")
                return parse(read_file(path))
            except ValueError as error:
                advice = "" if files else "; delete its folder to get new throw-away keys"
                raise document.error(f"boot.keys.{role}", f"{path}: {error}{advice}") from None

        return cls(one("primary", parse_rsa), one("secondary", parse_rsa), one("aes", _parse_aes))

    def write(self, private_folder: Path) -> None:
        """In the one form of each that bootgen is sure to read."""
        for name, key in ((FILES.primary, self.primary), (FILES.secondary, self.secondary)):
            pem = key.private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.TraditionalOpenSSL,
                serialization.NoEncryption(),
            )
            (private_folder / name).write_bytes(pem)
        lines = "".join(f"Key {name} {digits};\n" for name, digits in self.aes.items())
        (private_folder / FILES.aes).write_text(f"Device xc7z010;\n{lines}")

    def primary_hash(self) -> bytes:
        """What the fuses hold: the hash of the public key, as a certificate spells it."""
        modulus = self.primary.public_key().public_numbers().n
        fields = ((modulus, 256), (pow(2, 2 * _BITS, modulus), 256), (_EXPONENT, 64))
        return hashlib.sha256(b"".join(n.to_bytes(size, "little") for n, size in fields)).digest()


def _throw_away_keys() -> Path:
    folder = cache_folder() / "keys-for-simulation-only"
    if not folder.exists():
        with naming(folder), scratch_in(folder.parent) as scratch:
            Keys.generate().write(scratch)
            with suppress(OSError):  # another process was first, and its keys stand
                scratch.rename(folder)
    return folder


def parse_rsa(content: bytes) -> rsa.RSAPrivateKey:
    try:
        key = serialization.load_pem_private_key(content, password=None)
    except TypeError:
        raise ValueError("it has a passphrase, which a build cannot ask for") from None
    except (ValueError, UnsupportedAlgorithm):
        raise ValueError("it is not a private key in PEM form") from None
    if not isinstance(key, rsa.RSAPrivateKey) or key.key_size != _BITS:
        raise ValueError(f"it must be an RSA key of {_BITS} bits")
    if key.public_key().public_numbers().e != _EXPONENT:
        raise ValueError(f"its public exponent must be {_EXPONENT}")
    return key


def _parse_aes(content: bytes) -> dict[str, str]:
    text, keys = content.decode(errors="replace"), {}
    for name, digits in _AES_DIGITS.items():
        found = re.findall(rf"\bKey\s+{name}\s+([0-9a-fA-F]{{{digits}}})\s*;", text)
        if len(found) != 1:
            raise ValueError(f"it needs one line `Key {name} <{digits} hexadecimal digits>;`")
        keys[name] = found[0]
    return keys
