"""The answer to each of GDB's packets. Thread 1 is CPU0, thread 2 is CPU1, and so on."""

import re
from collections.abc import Callable

from twoworlds._architecture import mode_in_words
from twoworlds._errors import InputError
from twoworlds._gdb.control import Control, Ending
from twoworlds._gdb.description import Description
from twoworlds._gdb.link import ERROR, LONGEST
from twoworlds._machine import Machine

_OK = b"OK"
_UNSUPPORTED = b""
_NAME = re.compile(rb"[qQv][A-Za-z]*\??|.?", re.DOTALL)
_NUMBER = rb"([0-9a-fA-F]{1,16})"
_BYTES = rb"((?:[0-9a-fA-F]{2})*)"
_SIGNAL = rb"[0-9a-fA-F]{2}"  # a board has no use for it
_CATCHES = {"world": "halt_on_world_switch", "fault": "halt_on_fault"}
_SHOWN_EVENTS = 10
_HELP = """\
monitor time                the simulated time
monitor events              the latest refusals and faults
monitor registers DEVICE    a device's registers, such as uart0's
monitor world on|off        stop after each world switch
monitor fault on|off        stop after each fault or refusal"""


class Commands:
    def __init__(self, machine: Machine, control: Control) -> None:
        self._machine = machine
        self._control = control
        self._description = Description(machine._platform, machine._chip)
        threads = [b"%x" % (core + 1) for core in machine.cores]
        one = b"|".join(threads)
        thread = b"(-1|0|%s)" % one  # or all, or any
        self._action = rb";(?:([cs])|([CS])[0-9a-fA-F]{2})(?::%s)?" % thread
        self._chosen = b"-1"  # the thread that `s` steps
        point = rb"([0-4])," + _NUMBER + b"," + _NUMBER
        span = _NUMBER + b"," + _NUMBER
        features = b"PacketSize=%x;qXfer:features:read+;vContSupported+" % LONGEST
        # By a packet's name: what must follow it, and the function of its groups that answers.
        self._known: dict[bytes, tuple[bytes, Callable[..., bytes | None]]] = {
            b"qSupported": (rb"(?::.*)?", lambda: features),
            b"qXfer": (rb":features:read:target\.xml:" + span, self._describe),
            b"qAttached": (b"", lambda: b"1"),
            b"qfThreadInfo": (b"", lambda: b"m" + b",".join(threads)),
            b"qsThreadInfo": (b"", lambda: b"l"),
            b"qThreadExtraInfo": (b",(%s)" % one, self._name_thread),
            b"qC": (b"", lambda: b"QC%x" % (control.core + 1)),
            b"qRcmd": (b"," + _BYTES, self._monitor),
            b"T": (b"0*(?:%s)" % one, lambda: _OK),
            b"H": (rb"([gc])" + thread, self._choose_thread),
            b"?": (b"", lambda: control.report),
            b"g": (b"", lambda: b"".join(self._description.read(control.core))),
            b"p": (_NUMBER, self._read_register),
            b"P": (_NUMBER + b"=" + _BYTES, self._write_register),
            b"m": (span, self._read),
            b"M": (span + b":" + _BYTES, self._write),
            b"Z": (point, lambda *fields: self._set_point(fields, wanted=True)),
            b"z": (point, lambda *fields: self._set_point(fields, wanted=False)),
            b"vCont?": (b"", lambda: b"vCont;c;C;s;S"),
            b"vCont": (rb"((?:;[^;]*){1,8})", self._resume),
            b"c": (b"", lambda: self._resume(b";c")),
            b"C": (_SIGNAL, lambda: self._resume(b";c")),
            b"s": (b"", self._step),
            b"S": (_SIGNAL, self._step),
            b"D": (b"", lambda: self._leave("detached", _OK)),
            b"vKill": (b";" + _NUMBER, lambda _: self._leave("killed", _OK)),
            b"k": (b"", lambda: self._leave("killed", None)),
        }

    def answer(self, packet: bytes) -> bytes | None:
        found = _NAME.match(packet)
        if not found or found[0] not in self._known:
            return _UNSUPPORTED
        pattern, action = self._known[found[0]]
        arguments = re.fullmatch(pattern, packet[found.end() :])
        try:
            return action(*arguments.groups()) if arguments else ERROR
        except InputError:
            return ERROR

    def _describe(self, offset: bytes, length: bytes) -> bytes:
        rest, size = self._description.xml()[int(offset, 16) :], int(length, 16)
        return (b"m" if len(rest) > size else b"l") + rest[:size]

    def _name_thread(self, thread: bytes) -> bytes:
        here = self._machine.where(int(thread) - 1)
        state = f"CPU{here.core}, {here.world.capitalize()}, {mode_in_words(here.mode)}"
        return state.encode().hex().encode()

    def _choose_thread(self, purpose: bytes, thread: bytes) -> bytes:
        if purpose == b"c":
            self._chosen = thread
        elif int(thread) > 0:
            self._control.core = int(thread) - 1
        return _OK

    def _read_register(self, number: bytes) -> bytes:
        values = self._description.read(self._control.core)
        return values[int(number, 16)] if int(number, 16) < len(values) else ERROR

    def _write_register(self, number: bytes, content: bytes) -> bytes:
        self._description.write(self._control.core, int(number, 16), _unhex(content))
        return _OK

    def _read(self, address: bytes, length: bytes) -> bytes:
        if not 0 < int(length, 16) <= LONGEST // 2:
            return ERROR
        content = self._machine.read(int(address, 16), int(length, 16), core=self._control.core)
        return content.hex().encode()

    def _write(self, address: bytes, length: bytes, content: bytes) -> bytes:
        if len(content) != 2 * int(length, 16):
            return ERROR
        self._machine.write(int(address, 16), _unhex(content), core=self._control.core)
        return _OK

    def _set_point(self, fields: tuple[bytes, ...], *, wanted: bool) -> bytes:
        kind, address, length = (int(field, 16) for field in fields)
        self._control.set_point((kind, address, length), wanted)
        return _OK

    def _step(self) -> bytes:
        thread = int(self._chosen) if int(self._chosen) > 0 else self._control.core + 1
        return self._resume(b";s:%d" % thread)

    def _resume(self, actions: bytes) -> bytes:
        if not re.fullmatch(b"(?:%s)+" % self._action, actions):
            return ERROR
        steps: dict[int, bool] = {}  # the first action that names a core is the one for it
        for plain, signalled, thread in re.findall(self._action, actions):
            named = int(thread or b"0")
            for core in [named - 1] if named > 0 else self._machine.cores:
                steps.setdefault(core, (plain + signalled).lower() == b"s")
        return self._control.resume(steps, [core for core in steps if steps[core]])

    def _leave(self, ending: Ending, reply: bytes | None) -> bytes | None:
        self._control.ending = ending
        return reply

    def _monitor(self, command: bytes) -> bytes:
        machine = self._machine
        match _unhex(command).decode(errors="replace").split():
            case ["time"]:
                text = f"{machine.time * 1e3:.6f} ms"
            case ["events"]:
                text = "\n".join(map(str, machine.events[-_SHOWN_EVENTS:])) or "There are none."
            case ["registers", device]:
                try:
                    text = repr(machine.registers(device[:64]))
                except InputError as error:
                    text = str(error)
            case [cause, "on" | "off" as state] if cause in _CATCHES:
                setattr(machine._platform.watch, _CATCHES[cause], state == "on")
                text = ""
            case _:
                text = _HELP
        for line in text.splitlines():
            self._control.say(line)
        return _OK


def _unhex(text: bytes) -> bytes:
    return bytes.fromhex(text.decode())
