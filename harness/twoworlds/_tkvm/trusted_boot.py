"""Trusted Firmware-A's trusted board boot: its build, its certificates, and the board's fuses.

The certificates are those of its cert_create, which cannot make the same ones twice. One key has
all the roles in the chain.
"""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from twoworlds._board import Board
from twoworlds._document import Document, read_file
from twoworlds._firmware import Firmware
from twoworlds._linux.debian import Package
from twoworlds._output import write_together
from twoworlds._tkvm.system_file import TKVM
from twoworlds._tkvm.tee import Checks
from twoworlds._tkvm.trusted_firmware import TrustedFirmware
from twoworlds._toolchain import store
from twoworlds._urtz.keys import parse_rsa

_MBEDTLS = Package("mbedtls", "2.28.3-1", "source")
_OPTIONS = {
    "TRUSTED_BOARD_BOOT": "1",
    "ARM_ROTPK_LOCATION": "regs",
    "MBEDTLS_DIR": "mbedtls",
}
_PUBLIC_KEY = "Its root key is one that anybody can compute, FOR SIMULATION ONLY."

# From Arm's Trusted Board Boot Requirements: the last numbers of the extensions' identifiers.
_ARC = "1.3.6.1.4.1.4128.2100"
_TRUSTED, _NON_TRUSTED = 1, 2  # the counters against rollback
_VERSIONS = {_TRUSTED: 31, _NON_TRUSTED: 223}  # as every Juno's are fused
_KEY = "the key"
# By fiptool's names: a certificate's counter, and what it vouches for. None is an absent image.
_CERTIFICATES: dict[str, tuple[int, dict[int, str | None]]] = {
    "tb-fw-cert": (
        _TRUSTED,
        {201: "tb-fw", 202: "tb-fw-config", 203: "hw-config", 204: "fw-config"},
    ),
    "trusted-key-cert": (_TRUSTED, {302: _KEY, 303: _KEY}),
    "soc-fw-key-cert": (_TRUSTED, {501: _KEY}),
    "soc-fw-cert": (_TRUSTED, {603: "soc-fw", 604: None}),
    "tos-fw-key-cert": (_TRUSTED, {901: _KEY}),
    "tos-fw-cert": (_TRUSTED, {1001: "tos-fw", 1002: None, 1003: None, 1004: None}),
    "nt-fw-key-cert": (_NON_TRUSTED, {1101: _KEY}),
    "nt-fw-cert": (_NON_TRUSTED, {1201: "nt-fw", 1202: None}),
}
_PADDING = padding.PSS(padding.MGF1(hashes.SHA256()), salt_length=0)  # so that they repeat
_SHA256_INFO = bytes.fromhex("3031300d060960864801650304020105000420")  # a DigestInfo's start


def with_checks(plain: TrustedFirmware) -> TrustedFirmware:
    ours = (TKVM / "boot" / name for name in ("refusal.mk", "refusal.c", "identifiers.c", "stop.h"))
    return replace(
        plain,
        options={**plain.options, **_OPTIONS},
        overlay={f"services/spd/tkvmd/{file.name}": file for file in ours},
        libraries={"mbedtls": _MBEDTLS},
    )


@dataclass(frozen=True)
class FusedFirmware(Firmware):
    def save(self, folder: str | Path) -> None:
        assert self.board
        fused = {"fused-board.toml": self.board._document.edited_text().encode()}
        write_together(Path(folder), fused | self._files())


@dataclass(frozen=True)
class Signer:
    key: rsa.RSAPrivateKey = field(repr=False)
    warning: str = ""

    @classmethod
    def of(cls, document: Document, boot: Checks) -> Self:
        if boot.key is None:
            return cls(_key_for_simulation(), _PUBLIC_KEY)
        try:
            return cls(parse_rsa(read_file(document.path.parent / boot.key)))
        except ValueError as error:
            raise document.error("boot.key", f"{boot.key}: {error}") from None

    def certificates(self, parts: Mapping[str, Path]) -> dict[str, Path]:
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "twoworlds")])
        # Nothing that boots has a clock, so the dates mean nothing.
        dates = datetime(2000, 1, 1, tzinfo=UTC), datetime(2049, 1, 1, tzinfo=UTC)
        made = {}
        for serial, (kind, (counter, vouched)) in enumerate(_CERTIFICATES.items(), 1):
            builder = x509.CertificateBuilder(name, name, self.key.public_key(), serial, *dates)
            for number, value in self._extensions(counter, vouched, parts):
                oid = x509.ObjectIdentifier(f"{_ARC}.{number}")
                builder = builder.add_extension(x509.UnrecognizedExtension(oid, value), True)
            signed = builder.sign(self.key, hashes.SHA256(), rsa_padding=_PADDING)
            made[kind] = store(kind, signed.public_bytes(Encoding.DER))
        return made

    def fuse(self, firmware: Firmware, board: Board) -> FusedFirmware:
        """A hash that the board's file or a setting has given stays, as in a used chip."""
        fuses = "fuses.root_key_hash"
        if not board.parameters()[fuses] and fuses not in board._document.settings:
            board = board.with_settings({fuses: hashlib.sha256(self._public()).hexdigest()})
        return replace(FusedFirmware(**vars(firmware)), board=board, warning=self.warning)

    def _public(self) -> bytes:
        return self.key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)

    def _extensions(
        self, counter: int, vouched: Mapping[int, str | None], parts: Mapping[str, Path]
    ) -> Iterator[tuple[int, bytes]]:
        version = _VERSIONS[counter].to_bytes(_VERSIONS[counter].bit_length() // 8 + 1)
        yield counter, bytes([2, len(version)]) + version  # an INTEGER
        for number, part in vouched.items():
            if part == _KEY:
                yield number, self._public()
            else:
                digest = hashlib.sha256(parts[part].read_bytes()).digest() if part else bytes(32)
                yield number, _SHA256_INFO + digest


def _key_for_simulation() -> rsa.RSAPrivateKey:
    """The same everywhere, since a boot's cycles depend on it. These two seeds give primes."""
    seeds = (hashlib.shake_256(b"for simulation only %d" % n) for n in (154, 1007))
    p, q = (int.from_bytes(seed.digest(128)) | 3 << 1022 | 1 for seed in seeds)
    public = rsa.RSAPublicNumbers(65537, p * q)
    d = rsa.rsa_recover_private_exponent(public.e, p, q)
    factors = rsa.rsa_crt_dmp1(d, p), rsa.rsa_crt_dmq1(d, q), rsa.rsa_crt_iqmp(p, q)
    return rsa.RSAPrivateNumbers(p, q, d, *factors, public).private_key()
