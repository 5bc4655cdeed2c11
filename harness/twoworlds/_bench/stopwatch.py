"""Cases that take CPU time in this process, and need no QEMU."""

import time
from collections.abc import Iterator
from functools import partial

from twoworlds._bench.case import Case, Reading, repeats
from twoworlds._bench.simulators import instructions
from twoworlds._bench.systems import two_busy_cores
from twoworlds._lab import MeasurementError
from twoworlds._machine import Machine

_BOOT = "20ms"
_STOCK_SYSTEMS = {"musca-a": "tzm-amp", "zynq7000": "urtz-two-guests"}


def _against_real_time(layout: str, quick: bool) -> Reading:
    machine = Machine.from_system(two_busy_cores(layout))
    machine.run(_BOOT)
    window = 0.05 if quick else 0.2
    readings = []
    for _ in repeats(quick):
        before, start = instructions(machine), time.process_time()
        stop = machine.run(f"{window}s")
        seconds = time.process_time() - start
        if stop != "time":
            raise MeasurementError(f"the two busy cores were stopped by {stop}")
        readings.append(Reading(window / seconds, seconds, window, instructions(machine) - before))
    return max(readings, key=lambda reading: reading.value)


def _new_machine(system: str, quick: bool) -> Reading:
    def milliseconds() -> float:
        start = time.process_time()
        Machine.from_system(system).step()
        return 1000 * (time.process_time() - start)

    milliseconds()  # builds the firmware
    return Reading(min(milliseconds() for _ in repeats(quick)))


def cases(quick: bool) -> Iterator[Case]:
    for layout, target in (("common", 1), ("one-bank", 0.5)):
        measure = partial(_against_real_time, layout, quick)
        yield Case(f"musca-a/both-cores/{layout}", "x real time", measure, at_least=target)
    for board, system in _STOCK_SYSTEMS.items():
        yield Case(f"{board}/new-machine", "ms", partial(_new_machine, system, quick), at_most=100)
