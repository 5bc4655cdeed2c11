"""Each planted fault is found, and called by its name."""

import os
import socket
import time
from itertools import count

import pytest

from fuzz.oracle import Limits, judge

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork")


def confined(action):
    def play(case):
        case.confine()
        action(case)

    return play


def hoard(case):
    """Bit by bit: a fork starts with less resident than its parent, by an unknown amount."""
    kept = []
    for _ in range(100):
        kept.append(bytes([1]) * (16 << 20))
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("play", "limits", "cause"),
    [
        (lambda case: os.kill(os.getpid(), 9), {}, "crash"),
        (lambda case: [][0], {}, "exception"),
        (lambda case: os._exit(0), {}, "exception"),
        (lambda case: os.write(1, b"Warning"), {}, "stray output"),
        (lambda case: all(count(1)), {"cpu_seconds": 0.1}, "hang"),
        (lambda case: time.sleep(1000), {"wall_seconds": 0.1}, "hang"),
        (hoard, {"more_bytes": 32 << 20}, "memory"),
        (confined(lambda case: (case.folder / "file").touch()), {}, "host access"),
        (confined(lambda case: socket.socket()), {}, "host access"),
        (confined(lambda case: os.fork()), {}, "host access"),
    ],
)
def test_a_planted_fault_is_found(play, limits, cause):
    assert judge(play, 0, Limits(**limits)).finding.splitlines()[0] == cause


def test_a_seed_decides_a_case():
    play = confined(lambda case: case.reached.update([str(case.rng.random())]))
    first, again, other = (judge(play, seed, Limits()) for seed in (1, 1, 2))
    assert first.finding is None
    assert first == again != other
