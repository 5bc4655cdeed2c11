"""What the Juno's firmware records, read from its memory."""

from typing import TYPE_CHECKING, NamedTuple

from twoworlds._board_juno import JunoFile
from twoworlds._machine import Machine
from twoworlds._nizza.readings import newest, words

if TYPE_CHECKING:
    import pandas as pd

FIQ_PARTS = ("trigger", "monitor", "rtos")  # in the order of tick.c


class Ticks(NamedTuple):
    handled: int
    worst_lateness: float  # in seconds, from when one fell due to its handler


def _counter_hertz(machine: Machine) -> int:
    return machine.board._file_of(JunoFile).clocks.counter


def rtos_ticks(machine: Machine) -> Ticks:
    count, worst = (
        int.from_bytes(machine.variable(name, "rtos"), "little")
        for name in ("tick_count", "tick_worst_lateness")
    )
    return Ticks(count, worst / _counter_hertz(machine))


def fiq_samples(machine: Machine) -> "pd.DataFrame":
    """The world that each of the last ticks interrupted, and its parts in microseconds."""
    import pandas as pd

    flat, width = words(machine, "fiq_samples", "rtos"), 1 + len(FIQ_PARTS)
    (count,) = words(machine, "fiq_sample_count", "rtos")
    rows = [flat[start:][:width] for start in newest(list(range(0, len(flat), width)), count)]
    samples = pd.DataFrame(rows, columns=["world", *FIQ_PARTS])
    samples[list(FIQ_PARTS)] *= 1e6 / _counter_hertz(machine)
    return samples.assign(world=samples["world"].map({0: "secure", 1: "normal"}))


def switch_cycles(machine: Machine) -> list[int]:
    """The round trips of the stock program "switches"."""
    return words(machine, "switch_cycles", "normal")
