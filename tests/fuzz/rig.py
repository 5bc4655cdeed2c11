"""What the campaigns share: machines, the player's images, and a look at what is left of a run."""

import random
import sys
from contextlib import suppress
from pathlib import Path

from fuzz.mutation import any_long, any_word
from fuzz.oracle import Case
from fuzz.player import A9Script, M33Script, Script
from fuzz.player_a53 import A53Script
from twoworlds import InputError, Machine, load_board

SCRIPTS: dict[str, type[Script]] = {kind.BOARD: kind for kind in (M33Script, A9Script, A53Script)}
# AddressSanitizer pays for each byte of a memory, used or not.
_SMALL = {
    "musca-a": {},
    "zynq7000": {"memories.ddr.size": "16MiB"},
    "juno": {"memories.dram.size": "16MiB", "memories.flash.size": "1MiB"},
}

# Capstone would search the disk for this optional module each time that it is used.
sys.modules.setdefault("capstone.ccapstone", None)


class Rig:
    def __init__(self, folder: Path) -> None:
        self.boards = {name: load_board(name, _SMALL[name]) for name in SCRIPTS}
        self.players = {name: kind.build_player(folder) for name, kind in SCRIPTS.items()}
        # Each is used once here, as a confined case cannot load a module or a library.
        self.samples = {name: self.machine(name, timing=True) for name in SCRIPTS}
        for name, machine in self.samples.items():
            for script in SCRIPTS[name].for_each_core():
                script.access("ldr", 0xD000_0000, 0)
                script.load(machine)
            machine.run("100us")
            examine(machine, random.Random(0))

    def machine(self, board: str, *, timing: bool) -> Machine:
        return Machine(self.boards[board], [self.players[board]], timing=timing)


def play(case: Case, machine: Machine, kind: type[Script], rounds: int, step: str) -> None:
    """Until the cores have begun so many rounds between them, or begin no more."""
    begun, stalls = 0, 0
    while begun < rounds and stalls < 3:
        stop = machine.run(step)
        before, begun = begun, sum(kind.rounds_begun(machine))
        stalls += begun <= before
        if stop in ("exit", "lockdown"):
            break
    case.reached[f"{kind.BOARD}: rounds"] += min(begun, rounds)
    case.reached[f"{kind.BOARD}: {'played to the end' if begun >= rounds else 'wrecked'}"] += 1


def examine(machine: Machine, rng: random.Random) -> None:
    """Asks what a user would, since a guest can leave the models in any state."""
    platform = machine._platform
    # Explaining all of a full log would take seconds.
    for event in machine._explainer.events(max(len(platform.events(0)) - 20, 0)):
        str(event)
    for unit in (*machine._chip.core_names, *platform.devices()):
        machine.registers(unit)
    for counters in (platform.usage, platform.stalls, platform.cache_counts, platform.list_caches):
        counters()
    for core in machine.cores:
        pc = machine.where(core).pc
        for address in (pc, any_word(rng), any_long(rng)):
            with suppress(InputError):
                str(machine.why(address, rng.choice(["secure", "non-secure"]), core=core))
            with suppress(InputError):
                str(machine.disassemble(address, core=core))
