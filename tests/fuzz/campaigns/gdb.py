"""A client of the GDB stub that sends sound, odd and broken packets to a busy machine."""

import io
import random
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr, suppress
from pathlib import Path

from fuzz.mutation import any_long, any_word, damaged, few, word_near
from fuzz.oracle import Case
from fuzz.rig import SCRIPTS, Rig, examine
from fuzz.traffic import Device, Traffic, discover
from twoworlds import GdbServer
from twoworlds._architecture import Chip
from twoworlds._gdb.link import LONGEST

# The two ends of the one connection.
_SOCKET_CALLS = (
    b"accept4 getsockname setsockopt ioctl recvfrom sendto shutdown poll pselect6 select"
)
_LAST = b"qfThreadInfo"
_REPLY = re.compile(rb"[-+]|\$([^$#]*)#([0-9a-f]{2})")


class Campaign:
    def __init__(self, folder: Path) -> None:
        self._rig = Rig(folder)
        self._devices = {name: discover(sample) for name, sample in self._rig.samples.items()}

    def __call__(self, case: Case) -> None:
        rng = case.rng
        board = rng.choice(case.boards)
        machine = self._rig.machine(board, timing=rng.random() < 0.7)
        traffic = Traffic(rng, board, self._devices[board])
        for script in SCRIPTS[board].for_each_core():
            script.open_up()
            traffic.add_to(script, 20)
            script.load(machine)
        machine.run(rng.choice(["0us", "200us"]))
        code = machine.address_of("next_round")
        places = [code, code, SCRIPTS[board].PROGRESS, SCRIPTS[board].SNIPPETS]
        talker = Talker(rng, machine._chip, places, self._devices[board])
        stream = b"".join(talker.burst() for _ in range(60 if case.quick else 300))
        server = GdbServer(machine)
        client = socket.socket()
        client.connect(("127.0.0.1", server.port))
        with client, ThreadPoolExecutor() as pool, redirect_stderr(io.StringIO()):
            heard = pool.submit(_listen, client)
            pool.submit(_talk, client, stream + b"$#00" + _framed(_LAST))
            case.confine(_SOCKET_CALLS)
            ending = server.serve("20ms")
        if ending == "detached" and b"$D#" not in stream:
            replies = _replies(heard.result())
            threads = b",".join(b"%d" % (core + 1) for core in machine.cores)
            assert replies[-1] == b"m" + threads, replies[-3:]
            case.reached.update(map(_kind_of, replies))
        case.reached[f"ending: {ending}"] += 1
        machine.run("20us")
        examine(machine, rng)


def _talk(client: socket.socket, stream: bytes) -> None:
    with suppress(OSError):  # the stub may have been told to leave
        client.sendall(stream)
        client.shutdown(socket.SHUT_WR)


def _listen(client: socket.socket) -> bytes:
    heard = bytearray()
    with suppress(OSError):
        while more := client.recv(1 << 16):
            heard += more
    return bytes(heard)


def _replies(heard: bytes) -> list[bytes]:
    """The stub must speak the protocol, whatever it hears."""
    assert not _REPLY.sub(b"", heard)
    packets = [match for match in _REPLY.finditer(heard) if match[2]]
    assert all(match[0] == _framed(match[1]) for match in packets)
    return [match[1] for match in packets]


def _kind_of(reply: bytes) -> str:
    known = re.match(rb"OK|E01|T0.(?:[ra]?watch)?|O|$", reply)
    return f"reply: {known[0].decode() or 'unsupported' if known else 'data'}"


def _framed(packet: bytes) -> bytes:
    return b"$%s#%02x" % (packet, sum(packet) % 256)


class Talker:
    def __init__(
        self, rng: random.Random, chip: Chip, places: list[int], devices: list[Device]
    ) -> None:
        self._rng, self._places, self._devices = rng, places, devices
        self._chip = chip
        self._points = [b"0,0,2"]

    def burst(self) -> bytes:
        rng, packet = self._rng, self._packet()
        if packet[:1] in b"csv" and rng.random() < 0.3:
            # The cores run on while the stub reads what means nothing.
            return _framed(packet) + b"+" * LONGEST * rng.randint(1, 2)
        if rng.random() < 0.8:
            return _framed(packet)
        longest = packet.ljust(LONGEST + rng.randint(-2, 2), b"0")
        odd = [_framed(damaged(rng, packet))] * 4 + [damaged(rng, _framed(packet))] * 2
        return rng.choice([*odd, _framed(longest), rng.randbytes(20), b"\x03", b"-", b"$"])

    def _packet(self) -> bytes:
        rng, architecture = self._rng, self._chip.architecture
        thread = b"%d" % (1 + rng.choice([*self._chip.cores, *self._chip.cores, -2, -1, 4]))
        length = rng.choice([1, 2, 4, 4, 8, 100, 0x2000, any_word(rng)])
        content = rng.randbytes(length % 300).hex().encode()
        register = rng.randrange(rng.choice([len(architecture.general) + 1, 250]))
        size = rng.choice([*[architecture.bits // 8] * 4, 4, 8, 16])
        value = rng.choice([self._address(), any_long(rng)]).to_bytes(16, "little")[:size]
        device = rng.choice(self._devices).name
        words = ["time", "events", "world on", "fault on", "world off", f"registers {device}"]
        actions = [
            b";" + rng.choice([b"c", b"s", b"C05", b"S02"]) + b":" + thread for _ in few(rng)
        ]
        self._points.append(b"%d,%x,%x" % (rng.randrange(5), self._address(), length))
        return rng.choice(
            [
                *(b"?", b"g", b"c", b"c", b"s", b"s", b"S05", b"C05", b"T" + thread),
                rng.choice([b"qC", b"qAttached", b"qSupported:x", b"qsThreadInfo", b"vCont?"]),
                rng.choice([b"vFile:open:78,0,0", b"vRun;78", b"R00", b"!", b"G00", b"X0,1:}"]),
                rng.choice([b"k", b"D", b"vKill;1"]) if rng.random() < 0.01 else b"g",
                b"vCont" + b"".join(actions),
                b"H" + rng.choice([b"g", b"c"]) + thread,
                b"qThreadExtraInfo," + thread,
                b"qXfer:features:read:target.xml:%x,%x" % (any_word(rng), length),
                b"qRcmd," + rng.choice(words).encode().hex().encode(),
                b"p%x" % register,
                *[b"P%x=%s" % (register, value.hex().encode())] * 3,
                *[b"m%x,%x" % (self._address(), length)] * 2,
                b"M%x,%x:%s" % (self._address(), length % 300, content),
                *[b"Z" + self._points[-1]] * 2,
                b"z" + rng.choice(self._points),
            ]
        )

    def _address(self) -> int:
        rng = self._rng
        inside = rng.choice(self._places) + 2 * rng.randrange(rng.choice([4, 64]))
        device = word_near(rng, rng.choice(self._devices).base)
        return rng.choice([*[inside] * 6, device, device, any_long(rng)])
