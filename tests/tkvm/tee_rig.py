"""Drives the puppet of tee/system.toml, and writes the TEE's messages by hand."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from uuid import UUID

import tkvm_rig
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

HERE = Path(__file__).parent / "tee"
TKVM = HERE.parents[2] / "hypervisor" / "tkvm"
SECURE_FLASH = 0x0C00_0000
PAGE, WINDOW = 0x1000, 0x1_0000
MESSAGE = struct.Struct("<8I16s8I")

PROBE, TWIN = (UUID(f"11111111-2222-3333-4444-55556666{n}") for n in (7777, 8888))
ATTESTATION = UUID("7b1f64c2-3a5e-4d09-9c41-5e0da728b361")
KEYS = UUID("2d8c90e7-61b4-4f3a-85d2-17c94ef06a3b")

# These are what clients already built rely on, so they are spelled out and not read from headers.
ATTACH, DETACH, SUBMIT, COLLECT, IDENTIFY = range(0xF200_0001, 0xF200_0006)
OK, UNKNOWN, INVALID, DENIED, BUSY = 0, -1, -2, -3, -4
OPEN, INVOKE, CLOSE = 1, 2, 3
FROM_TEE, FROM_APPLICATION = 3, 4


def _constants(header, prefix):
    found = re.findall(rf"#define {prefix}_(\w+) +(0x[0-9A-F]+|\d+)", header.read_text())
    return SimpleNamespace(**{name: int(value, 0) for name, value in found})


Error = _constants(TKVM / "client/tee_client_api.h", "TEEC_ERROR")
Keys = _constants(TKVM / "applications/include/tkvm_keys.h", "KEYS")
Attest = _constants(TKVM / "applications/include/tkvm_attestation.h", "ATTESTATION")
Probe = _constants(HERE / "probe.h", "PROBE")


def verify(key, signature, message):
    """Raises InvalidSignature."""
    public = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), key)
    r, s = int.from_bytes(signature[:32]), int.from_bytes(signature[32:])
    public.verify(utils.encode_dss_signature(r, s), message, ec.ECDSA(hashes.SHA256()))


@dataclass
class Raw:
    """A parameter as the message has it."""

    type: int
    a: int = 0
    b: int = 0


def value(number=0):
    return Raw(3, number & 0xFFFF_FFFF, number >> 32)


@dataclass
class Answer:
    result: int
    origin: int
    session: int
    outputs: list  # for each parameter, a value as one number, or bytes

    @property
    def refusal(self):
        return self.result if self.origin == FROM_TEE else None


class Rig(tkvm_rig.Rig):
    def __init__(self, **hypervisor):
        super().__init__(HERE / "system.toml", **hypervisor)
        self.wait(lambda: self.normal["polls"])

    def wait(self, condition, milliseconds=1000):
        super().wait(condition, milliseconds)

    @property
    def log(self):
        return self.machine.uart_output("uart1")

    def call(self, function, first=0, second=0, third=0, client=0):
        return self.normal.do("call", function, first, second, third, client)

    def client(self, number, identity=b""):
        client = Client(self, number, 0x9000_0000 + number * WINDOW)
        assert self.call(ATTACH, number, client.window, WINDOW) == OK
        if identity:
            assert (
                self.call(IDENTIFY, number, *struct.unpack("<2Q", identity.ljust(16, b"\0"))) == OK
            )
        return client


@dataclass
class Client:
    rig: Rig
    number: int
    window: int

    def read(self, offset, size):
        return self.rig.machine.read(self.window + offset, size)

    def write(self, offset, content):
        self.rig.machine.write(self.window + offset, content)

    def compose(self, request, session, command, *parameters, application=PROBE, version=1):
        """A parameter is raw, or bytes to read, or the size of a buffer to write. Each of those two
        gets a page of its own."""
        types, words = 0, []
        for n, given in enumerate(parameters):
            if isinstance(given, bytes):
                self.write(PAGE * (n + 1), given)
                given = Raw(5, PAGE * (n + 1), len(given))
            elif isinstance(given, int):
                given = Raw(6, PAGE * (n + 1), given)
            types |= given.type << 4 * n
            words += [given.a, given.b]
        head = (version, 0, 0, 0, request, session, command, types, application.bytes)
        self.write(0, MESSAGE.pack(*head, *(words + [0] * 8)[:8]))

    def submit(self, offset=0):
        return self.rig.call(SUBMIT, offset, client=self.number)

    @property
    def is_answered(self):
        return self.read(4, 4) == b"\1\0\0\0"

    def answer(self):
        self.rig.wait(lambda: self.is_answered)
        _, _, result, origin, _, session, _, types, _, *words = MESSAGE.unpack(
            self.read(0, MESSAGE.size)
        )
        outputs = [
            self.read(a, b) if types >> 4 * n & 4 and a + b <= WINDOW else a | b << 32
            for n, (a, b) in enumerate(zip(words[::2], words[1::2], strict=True))
        ]
        return Answer(result, origin, session, outputs)

    def request(self, *fields, **named):
        self.compose(*fields, **named)
        assert self.submit() == OK
        return self.answer()

    def open(self, application=PROBE):
        answer = self.request(OPEN, 0, 0, application=application)
        assert answer.result == 0
        return Session(self, answer.session)

    def detach(self):
        assert self.rig.call(DETACH, self.number) == OK


@dataclass
class Session:
    client: Client
    id: int

    def invoke(self, command, *parameters):
        return self.client.request(INVOKE, self.id, command, *parameters)

    def __call__(self, command, *parameters):
        """The outputs of a command that must succeed."""
        answer = self.invoke(command, *parameters)
        assert (answer.result, answer.origin) == (0, FROM_APPLICATION), self.client.rig.log
        return answer.outputs

    def close(self):
        assert self.client.request(CLOSE, self.id, 0).result == 0
