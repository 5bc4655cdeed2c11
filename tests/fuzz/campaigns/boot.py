"""BOOT.BINs with odd fields. Checksums, HMACs and signatures are made afterwards, so they hold."""

import hashlib
import hmac
import random
import re
from contextlib import suppress
from pathlib import Path

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from fuzz.mutation import any_word, damaged, few, packed, word_near
from fuzz.oracle import Case
from fuzz.rig import Rig, examine
from twoworlds import InputError, Machine
from twoworlds._urtz.keys import Keys

_FLASH, _SYNC = 0xFC00_0000, 0xAA99_5566
_TABLE, _FSBL = 0xC80, 0x1700
_KEY_SOURCES = {None: 0, "battery": 0x3A5C_3C5A, "efuse": 0xA5C3_C5A3}
_AES_KEY = bytes(range(32))
_EXIT = packed([0xE3A0_0018, 0xE59F_1000, 0xEF12_3456, 0x20026])  # by semihosting
_WRITABLE = [(0xE000_1000, 0x48), (0xE000_D000, 0xB0), (0xF800_6000, 0x100), (0xF800_0100, 0x30)]
_WRITABLE += [(0xF800_0100, 0xB0), (0xF800_0204, 0x34), (0xF800_0304, 0x150)]
_CMD, _CBC, _TO_PROCESSORS, _DWC = 0x04, 0x0B, 0x0F, 0x1A
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Campaign:
    def __init__(self, folder: Path) -> None:
        self._rig = Rig(folder)
        self._keys = Keys.generate()
        # OpenSSL loads its algorithms at their first use.
        sound = Forger(random.Random(0), self._keys, 0).image("efuse", signed=True)
        machine = Machine(self._board("efuse", signed=True))
        machine.write(_FLASH, sound)
        assert machine.run("100ms") == "exit", machine.events
        self._rig.samples["booted"] = machine

    def __call__(self, case: Case) -> None:
        rng = case.rng
        key, signed = rng.choice([None, *_KEY_SOURCES]), rng.random() < 0.4
        forger = Forger(rng, self._keys, rng.choice([0.05, 0.15, 0.3]))
        flash = forger.image(key, signed=signed)
        if rng.random() < 0.2:  # one to fall back on
            flash = flash.ljust(0x8000 * rng.choice([1, 2, 8]), b"\xff")
            flash += forger.image(rng.choice([key, None]), signed=signed)
        board = self._board(key if rng.random() < 0.9 else "efuse", signed=signed)
        (case.folder / "BOOT.BIN").write_bytes(flash)
        machine = None
        with suppress(InputError):
            machine = Machine(board, [case.folder / "BOOT.BIN"], timing=rng.random() < 0.5)
        if machine is None:  # the BootROM must cope with what the loader refuses
            case.reached["refused by the loader"] += 1
            machine = Machine(board)
            machine.write(_FLASH, flash)
        case.confine()
        machine.step(time="100s")  # the BootROM's time costs the host nothing
        stop = machine.run("20us")
        kind = f"{'signed, ' * signed}{'encrypted' if key else 'plain'}"
        assert stop == "exit" or forger.changes or board != self._board(key, signed=signed)
        code = re.search(r"error (0x\w+)", str(machine.events[-1])) if stop == "lockdown" else None
        case.reached[f"BootROM error {code[1]}" if code else f"started: {kind}"] += 1
        examine(machine, rng)

    def _board(self, key: str | None, *, signed: bool):
        fuses = {
            "boot.rsa_required": signed,
            "boot.secure_boot_only": key == "efuse",
            "boot.ppk_hash": self._keys.primary_hash().hex(),
            f"boot.{key or 'battery'}_key": _AES_KEY.hex(),
        }
        return self._rig.boards["zynq7000"].with_settings(fuses)


class Forger:
    """At each stage of making an image, it goes wrong with the probability `slips`."""

    def __init__(self, rng: random.Random, keys: Keys, slips: float) -> None:
        self._rng, self._keys, self._slips = rng, keys, slips
        self.changes = 0

    def image(self, key: str | None, *, signed: bool) -> bytes:
        rng = self._rng
        size = rng.choice([16, 64, 1000, 1000, 5000, 0x2_F900 if rng.random() < 0.2 else 20])
        code = _EXIT + rng.randbytes(size - len(_EXIT))
        stored = self._bytes(self._encrypted(code) if key else code)
        self.changes += bool(key and signed and size > 5000)  # its certificate no longer fits
        fields = [_KEY_SOURCES[key], 0x0101_0000, _FSBL, size, 0, 0, len(stored), 1]
        if self._slip(0.3):
            fields[3:6] = 0, 0, _FLASH + _FSBL  # to execute in place
        fields = self._words(self._words(fields))
        header = packed([0xEAFF_FFFE] * 8) + _summed([_SYNC, 0x584C_4E58, *fields])
        header = header.ljust(0x9C, b"\0") + packed(self._words([_TABLE], 0.3))
        header = (header + packed(self._register_writes())).ljust(0x8A0, b"\xff")
        words = len(stored) // 4
        partition = [words, words, words, 0, 0, _FSBL // 4, 0x10, 1, 0, 0, 0, 0, 0, 0, 0]
        table = b"".join(_summed(self._words(partition, 0.3)) for _ in few(rng))
        front = (header.ljust(_TABLE, b"\xff") + table + _summed([0] * 15)).ljust(_FSBL, b"\xff")
        if signed:
            stored = self._signed(header, stored + b"\xff" * (-len(stored) % 64))
        return self._bytes(front + stored)

    def _slip(self, weight: float = 1) -> bool:
        slipped = self._rng.random() < self._slips * weight
        self.changes += slipped
        return slipped

    def _words(self, words: list[int], weight: float = 1) -> list[int]:
        words = list(words)
        for _ in few(self._rng) if self._slip(weight) else ():
            index = self._rng.randrange(len(words))
            words[index] = word_near(self._rng, words[index])
        return words

    def _bytes(self, content: bytes) -> bytes:
        return damaged(self._rng, content) if self._slip(0.4) else content

    def _register_writes(self) -> list[int]:
        rng, words = self._rng, []
        for _ in range(rng.choice([1, 4, 256]) if self._slip(2) else 0):
            base, size = rng.choice(_WRITABLE)
            words += [base + rng.randrange(0, size, 4), any_word(rng)]
        return words and self._words(words)

    def _encrypted(self, code: bytes) -> bytes:
        """A bitstream that has the FPGA decrypt the code, and send it back."""
        words = [int.from_bytes(code[at : at + 4], "little") for at in range(0, len(code), 4)]
        packets = self._words([_write(_TO_PROCESSORS, 0), 0x5000_0000 | len(words)]) + words
        packets += self._words([_write(_CMD, 1), 0x05, _write(_CMD, 1), 0x0D])
        message = packed(packets + [0x2000_0000] * (-len(packets) % 16), ">")
        key = self._rng.randbytes(32)
        inner, outer = (bytes(byte ^ pad for byte in key.ljust(64, b"\0")) for pad in (0x36, 0x5C))
        plain = inner + message + _sha_padding(64, 64 + len(message)) + bytes(256)
        plain += (
            outer + bytes(32) + _sha_padding(32, 96) + hmac.digest(key, message, hashlib.sha256)
        )
        plain = b"".join(plain[at : at + 4][::-1] for at in range(0, len(plain), 4))
        iv = [self._rng.getrandbits(32) for _ in range(4)]
        aes = Cipher(algorithms.AES(_AES_KEY), modes.CBC(packed(iv).translate(_MIRRORED)))
        cipher = aes.encryptor().update(self._bytes(plain).translate(_MIRRORED))
        head = [_SYNC, _write(_CBC, 4), *iv, _write(_DWC, 1), len(cipher) // 4]
        return packed(self._words(head)) + cipher.translate(_MIRRORED)

    def _signed(self, header: bytes, stored: bytes) -> bytes:
        primary, secondary = self._keys.primary, self._keys.secondary
        public = _public(secondary)
        if self._slip():  # a key that is no key, which the primary one vouches for all the same
            number = packed([any_word(self._rng)])
            odd = [number * 64 + public[256:], public[:512] + number, number.ljust(512) + number]
            public = self._rng.choice(odd).ljust(len(public), b"\0")
        covered = stored + bytes(0x40) + _public(primary) + public + _signature(primary, public)
        return covered + _signature(secondary, header + covered)


def _summed(words: list[int]) -> bytes:
    return packed([*words, ~sum(words)])


def _write(register: int, words: int) -> int:
    return 0x3000_0000 | register << 13 | words


def _sha_padding(length: int, hashed_bytes: int) -> bytes:
    return b"\x80" + (8 * hashed_bytes).to_bytes(length - 1, "big")


def _public(key: rsa.RSAPrivateKey) -> bytes:
    numbers = key.public_key().public_numbers()
    fields = ((numbers.n, 256), (pow(2, 4096, numbers.n), 256), (numbers.e, 64))
    return b"".join(number.to_bytes(size, "little") for number, size in fields)


def _signature(key: rsa.RSAPrivateKey, message: bytes) -> bytes:
    return key.sign(message, padding.PKCS1v15(), hashes.SHA256())[::-1]
