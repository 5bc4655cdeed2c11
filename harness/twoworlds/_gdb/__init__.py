"""A stub for GDB's remote protocol. It serves the simulated board, and nothing of the host."""

import json
import shlex
import socket
from contextlib import suppress
from pathlib import Path

from twoworlds._errors import InputError
from twoworlds._execution import EachSlice
from twoworlds._gdb.commands import Commands
from twoworlds._gdb.control import Control, Ending
from twoworlds._gdb.link import ClientGoneError, Link
from twoworlds._machine import Machine, picoseconds
from twoworlds._symbols import Symbols
from twoworlds._terminal import say
from twoworlds._toolchain import store

_LOOPBACK = "127.0.0.1"


class GdbServer:
    """Listens on the loopback interface, for one debugger. Port 0 picks a free one."""

    def __init__(self, machine: Machine, port: int = 0) -> None:
        if not 0 <= port < 1 << 16:
            raise InputError(f"GDB's port: {port} is not from 0 to 65535")
        self._machine = machine
        self.script = store("symbols.gdb", _script(machine._symbols).encode())
        try:
            self._listener = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            raise InputError(f"GDB's port: {error.strerror}") from None
        self.port: int = self._listener.getsockname()[1]

    @property
    def command(self) -> list[str]:
        """It starts GDB with every image's symbols, and connects."""
        connect = f"target remote {_LOOPBACK}:{self.port}"
        return ["gdb-multiarch", "-x", str(self.script), "-ex", connect]

    def serve(self, time: str | None = None, *, each_slice: EachSlice | None = None) -> Ending:
        """Waits for the debugger, and obeys it until it leaves, a guest exits or `time` is up."""
        with self._listener:
            limit = None if time is None else picoseconds(time)
            say(f"waiting for GDB on port {self.port}; start it with\n  {shlex.join(self.command)}")
            connection, _ = self._listener.accept()
        with connection, self._machine._debugger().watching(**Control.NOTHING):
            link = Link(connection)
            control = Control(self._machine, link, limit, each_slice)
            commands = Commands(self._machine, control)
            with suppress(ClientGoneError):
                control.attach()
                while control.ending is None:
                    reply = commands.answer(link.receive())
                    if reply is not None:
                        link.send(reply)
                link.await_acknowledgement()
            return control.failure or control.ending or "detached"


def _script(symbols: Symbols) -> str:
    lines: list[str] = []
    for name, image in symbols.images.items():
        if isinstance(image, Path) or image.elf:
            path = Path(image if isinstance(image, Path) else image.name).absolute()
            command = "add-symbol-file" if lines else "file"
            # Secure tasks run at a guest's addresses, where GDB could not tell them apart.
            comment = "# " if symbols.is_task(name) else ""
            lines.append(f"{comment}{command} {json.dumps(str(path), ensure_ascii=False)}\n")
    return "".join(lines)
