"""`run` on a real terminal."""

import fcntl
import json
import os
import select
import subprocess
import sys
import termios
import time

import pytest

# Echoes each key as it came, asleep in between. A tick wakes it every millisecond.
SHELL = """
    poke 0xF8F01000, 1; poke 0xF8F00100, 1; poke 0xF8F00104, 0xF0
    poke 0xF8F01100, 1 << 29; poke 0xF8F01108, 1 << 18; poke 0xF8F01850, 1 << 16
    poke 0xF8F00600, 325000; poke 0xF8F00608, {tick}
    poke 0xE0001020, 1; poke 0xE0001008, {listen}; poke 0xE0001030, '>'
    ldr r4, =0xE0001000
1:  wfi
    poke 0xF8F0060C, 1; poke 0xF8F01280, 1 << 29; poke 0xE0001014, 1
2:  ldr r5, [r4, #0x2C]; tst r5, #2; bne 1b
    ldr r5, [r4, #0x30]; str r5, [r4, #0x30]; b 2b
"""


class Session:
    def __init__(self, folder, *arguments):
        self.keyboard, self.terminal = os.openpty()
        self.mode = termios.tcgetattr(self.terminal)
        self.process = subprocess.Popen(
            [sys.executable, "-m", "twoworlds", "run", "--board", "zynq7000", *arguments],
            stdin=self.terminal,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            cwd=folder,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def press(self, key):
        os.write(self.keyboard, key)

    def next_byte(self):
        assert select.select([self.process.stdout], [], [], 60)[0]
        return self.process.stdout.read(1)

    def close(self):
        self.process.kill()
        self.process.communicate()
        os.close(self.keyboard)
        os.close(self.terminal)


@pytest.fixture
def shell(assemble_a9, tmp_path):
    sessions = []

    def start(*arguments, tick=7, listen=1):
        image = assemble_a9(SHELL.format(tick=tick, listen=listen))
        sessions.append(Session(tmp_path, image, *arguments))
        assert sessions[-1].next_byte() == b">"
        return sessions[-1]

    yield start
    for session in sessions:
        session.close()


@pytest.mark.parametrize(("tick", "limit"), [(7, []), (0, []), (0, ["--time", "1000s"])])
def test_every_key_but_one_reaches_a_listening_guest(shell, tick, limit):
    session = shell(*limit, tick=tick)
    for key in (b"a", b"\r", b"\x03", b"\x1a", b"\x13", b"\x04"):
        session.press(key)
        assert session.next_byte() == key
    session.press(b"\x1d")
    assert session.process.wait(60) == 130
    assert session.process.stderr.read().count(b"Ctrl-] stops the run") == 1
    assert termios.tcgetattr(session.terminal) == session.mode


def test_ctrl_c_stops_a_guest_that_is_not_listening(shell):
    session = shell(listen=0)
    session.press(b"\x03")
    assert session.process.wait(60) == 130


def test_a_waiting_guest_does_not_outrun_real_time(shell, tmp_path):
    began = time.monotonic()
    session = shell("--json", "a.json")
    time.sleep(1)
    session.press(b"\x1d")
    elapsed = time.monotonic() - began
    assert session.process.wait(60) == 130
    assert 0 < json.loads((tmp_path / "a.json").read_text())["seconds"] < elapsed + 0.1
