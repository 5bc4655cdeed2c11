"""Packets on a socket, in bounded memory whatever arrives."""

import re
import select
import socket
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

LONGEST = 0x4000
ERROR = b"E01"
_PATIENCE = 10  # seconds, for a client that has stopped reading
_INTERRUPT = b"\x03"
# A whole packet, one that the next cuts short, one that is yet to end, or a byte with a meaning.
_TOKEN = re.compile(rb"\$([^$#]*)(?:#([^$]{2})|(?:#[^$]?)?(?=\$)|(?P<open>(?:#[^$]?)?\Z))|[-\x03]")


class ClientGoneError(Exception):
    pass


class Link:
    def __init__(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.settimeout(_PATIENCE)
        self._connection = connection
        self._unfinished = b""
        self._oversized = False
        self._tokens: deque[bytes | None] = deque()  # None is an interrupt
        self._last_sent = b""

    def receive(self) -> bytes:
        while True:
            self.interrupted(None)
            if (packet := self._tokens.popleft()) is not None:
                return packet

    def interrupted(self, timeout: float | None) -> bool:
        """Whether Ctrl-C or a packet has come."""
        while not self._tokens and select.select([self._connection], [], [], timeout)[0]:
            self._read()
            if timeout is not None:
                break
        return bool(self._tokens)

    def send(self, packet: bytes) -> None:
        self._last_sent = b"$%s#%02x" % (packet, sum(packet) % 256)
        self._write(self._last_sent)

    def await_acknowledgement(self) -> None:
        """Closing with a byte unread would reset the connection, and could lose the last reply."""
        with _while_connected():
            self._connection.shutdown(socket.SHUT_WR)
            if select.select([self._connection], [], [], 1)[0]:
                self._connection.recv(LONGEST)

    def _read(self) -> None:
        with _while_connected():
            received = self._connection.recv(LONGEST)
            if not received:
                raise ClientGoneError
        text, self._unfinished, repeated = self._unfinished + received, b"", False
        for token in _TOKEN.finditer(text):
            if token[0] == _INTERRUPT:
                self._tokens.append(None)
            elif token[0] == b"-":
                self._write(b"" if repeated else self._last_sent)
                repeated = True
            elif token["open"] is None:
                self._accept(token[1], token[2])
            elif len(token[1]) > LONGEST:
                self._unfinished, self._oversized = b"$" + token["open"], True
            else:
                self._unfinished = token[0]

    def _accept(self, packet: bytes, checksum: bytes | None) -> None:
        oversized, self._oversized = self._oversized or len(packet) > LONGEST, False
        if oversized:
            self._write(b"+")
            self.send(ERROR)
        elif checksum and checksum.lower() == b"%02x" % (sum(packet) % 256):
            self._write(b"+")
            self._tokens.append(packet)
        else:
            self._write(b"-")

    def _write(self, content: bytes) -> None:
        with _while_connected():
            self._connection.sendall(content)


@contextmanager
def _while_connected() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ClientGoneError from error
