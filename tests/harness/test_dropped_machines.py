"""A process that makes and drops machines must not grow."""

import subprocess
import sys
from pathlib import Path

import pytest

from twoworlds import Machine, load_board
from twoworlds._bench.images import JUNO, MUSCA_A, WORKLOADS, ZYNQ

TARGETS = {target.board: target for target in (MUSCA_A, ZYNQ, JUNO)}
USES = (
    lambda machine: None,
    lambda machine: machine.run("50us"),  # dropped in the middle of its work
    lambda machine: machine.run(),  # after its exit
    lambda machine: (machine.step(), machine.why(0), machine.events),
    lambda machine: (machine.time_calls("fold"), machine.run("50us")),
    lambda machine: (machine.time_interrupt(30, "fold"), machine.run("50us")),
)


def trace(machine):
    machine.record()
    machine.run("50us")


def size():
    """Resident kibibytes, mappings and open files."""
    process = Path("/proc/self")
    pages = int((process / "statm").read_text().split()[1])
    mappings = (process / "maps").read_text().count("\n")
    return 4 * pages, mappings, len(list((process / "fd").iterdir()))


def growth(name, image, machines, uses):
    """The most, at any time after the first machines have warmed the allocators."""
    board, sizes = load_board(name), []
    for number in range(-2 * len(USES), machines):
        uses[number % len(uses)](Machine(board, [image]))
        if number >= -1:
            sizes.append(size())
    return [max(column) - column[0] for column in zip(*sizes, strict=True)]


@pytest.mark.parametrize("board", TARGETS)
@pytest.mark.parametrize("traced", [False, True], ids=["plain", "traced"])
@pytest.mark.parametrize("many", [False, pytest.param(True, marks=pytest.mark.full)])
def test_dropped_machines_do_not_grow_the_process(board, traced, many):
    workload, rounds = ("memory", 0) if board == "juno" else ("switches", 100)
    [program] = WORKLOADS[workload](TARGETS[board])
    machines = 1000 if many else 8 if traced else 24
    command = [sys.executable, __file__, board, program.image(rounds), str(machines), str(traced)]
    kibibytes, mappings, files = map(int, subprocess.check_output(command).split())
    # A machine has about 5,000. A traced one lasts until the next is traced.
    assert kibibytes < (10_000 if traced else 4000)
    assert mappings < 4
    assert files == 0


if __name__ == "__main__":  # other tests' freed memory could hide a leak
    board, image, machines, traced = sys.argv[1:]
    print(*growth(board, image, int(machines), [trace] if traced == "True" else USES))
