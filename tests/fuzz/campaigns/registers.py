"""All cores read and write the registers of every device, from both worlds."""

from pathlib import Path

from fuzz.oracle import Case, heap_in_use
from fuzz.player import Script
from fuzz.rig import SCRIPTS, Rig, examine, play
from fuzz.traffic import Traffic, discover
from twoworlds import Machine

_WINDOW = 20_000  # rounds
_GROWTH = 32 << 10  # in a window
_MOST_WINDOWS = 12  # enough to fill the log of events


class Campaign:
    def __init__(self, folder: Path) -> None:
        self._rig = Rig(folder)
        self._devices = {name: discover(sample) for name, sample in self._rig.samples.items()}

    def __call__(self, case: Case) -> None:
        rng = case.rng
        board, timing = rng.choice(case.boards), rng.random() < 0.7
        machine = self._rig.machine(board, timing=timing)
        case.confine()
        traffic = Traffic(rng, board, self._devices[board])
        traffic.fill_arenas(machine)
        hammering = not case.quick and rng.random() < 0.1
        scripts = SCRIPTS[board].for_each_core()
        for script in scripts:
            script.open_up()
            traffic.add_to(script, rng.choice([30, 150] if case.quick else [30, 300, 1000]))
            if hammering:
                script.repeat_from_here()
                traffic.add_to(script, rng.randint(1, 6))
            script.load(machine)
        for uart in machine._chip.uarts:
            machine.send(rng.randbytes(rng.randrange(200)), uart)
        machine.drive_pins(rng.getrandbits(64))
        step = "2ms" if board == "musca-a" else "200us"
        play(case, machine, SCRIPTS[board], 3 * sum(map(len, scripts)), step)
        if hammering:
            check_that_memory_levels_off(machine, SCRIPTS[board], step)
            case.reached["hammered"] += 1
        examine(machine, rng)
        case.reached.update(f"{board}: {device.name}" for device in traffic.chosen)


def check_that_memory_levels_off(machine: Machine, kind: type[Script], step: str) -> None:
    """Under a few accesses that repeat. A leak of some bytes each would pass any fixed limit."""
    sizes = [heap_in_use()]
    for _ in range(_MOST_WINDOWS):
        begun = first = sum(kind.rounds_begun(machine))
        while begun < first + _WINDOW:
            machine.run(step)
            before, begun = begun, sum(kind.rounds_begun(machine))
            if begun <= before:
                return
        sizes.append(heap_in_use())
        if sizes[-1] - sizes[-2] < _GROWTH:
            return
    raise AssertionError(f"the heap grows without end: {sizes}")
