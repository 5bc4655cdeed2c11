"""What the `code` campaign sets up on any board."""

import random

from fuzz.mutation import any_word, packed
from fuzz.player import ARENA_BYTES
from fuzz.traffic import Device

CODE_BYTES = 0x3000  # at the start of each arena; data follows


class Scene:
    """Registers point into the arenas and, in some cases, at devices."""

    def __init__(self, rng: random.Random, devices: list[Device]) -> None:
        self._rng, self._devices = rng, devices
        self._wildness = rng.choice([0, 0.02, 0.2])
        self._privilege = rng.choice([0.05, 0.3, 0.9])

    def _value(self, arena: int) -> int:
        rng = self._rng
        if rng.random() < self._wildness:
            device = rng.choice(self._devices)
            return device.base + rng.choice(device.registers or [0])
        inside = arena + rng.randrange(ARENA_BYTES) & -rng.choice([1, 4, 4, 8])
        return rng.choice(
            [inside, inside, inside, arena + 0x1000 * rng.randrange(8) - 2, any_word(rng)]
        )

    def _registers(self, arena: int) -> list[int]:
        registers = [self._value(arena) for _ in range(15)]
        # What the sound instructions expect: data at r7 and at the SP, and an offset in r12.
        registers[7], registers[13] = (arena + 0x5000 + 8 * self._rng.randrange(512) for _ in "12")
        registers[12] = self._rng.randrange(64)
        return registers

    def _data(self, arena: int) -> bytes:
        return packed(self._value(arena) for _ in range(256)) * ((ARENA_BYTES - CODE_BYTES) >> 10)
