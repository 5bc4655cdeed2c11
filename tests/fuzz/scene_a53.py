"""The Juno's part of the `code` campaign: all four levels, and both stages of translation."""

import struct

from fuzz.garbage import Garbage
from fuzz.mutation import any_long
from fuzz.player_a53 import EL0, EL1, EL2, EL3, A53Script
from fuzz.scene import CODE_BYTES, Scene
from twoworlds import Machine

_BLOCK = 2 << 20
_STAGE1, _STAGE2 = 0x8020_0000, 0x8021_0000  # each a root, four tables of blocks, and one of pages
_WINDOW, _WINDOWS = 0x9000_0000, 4  # blocks whose descriptors are random
_HIGH = 0xFFFF_FF80_0000_0000  # where TTBR1 shows the same again
_WALKS = 0x3519  # 39-bit addresses and cached walks
_MAIR = 0xBB_44_FF_00  # device, write-back, uncached, write-through
_ACCESSED = 1 << 10


class A53Scene(Scene):
    SCRIPT = A53Script

    def furnish(self, machine: Machine, garbage: dict[str, Garbage]) -> None:
        rng = self._rng
        for arena in A53Script.ARENAS:
            machine.write(arena, garbage["a64"].make(rng, CODE_BYTES) + self._data(arena))
        kinds = [0x304, 0x304, 0x304, 0x004, 0x308, 0x30C]
        stage1 = (rng.choice(kinds), rng.choice(kinds) | rng.choice([0, 0, 0x20, 0x40, 0x800]))
        machine.write(_STAGE1, self._tables(_STAGE1, 0, stage1))
        machine.write(_STAGE2, self._tables(_STAGE2, 0x3FC, (0x3FC, rng.choice([0x3FC, 0x3D4]))))

    def _tables(self, root: int, usual: int, of_arenas: tuple[int, int]) -> bytes:
        """Each block is itself, with the usual attributes unless it is changed here."""
        rng, pages = self._rng, root + 0x5000
        roots = [root + 0x1000 * (1 + n) | 3 for n in range(4)]
        blocks = [n * _BLOCK | _ACCESSED | usual | 1 for n in range(2048)]
        for arena, attributes in zip(A53Script.ARENAS, of_arenas, strict=True):
            blocks[arena // _BLOCK] = arena & -_BLOCK | _ACCESSED | attributes | 1

        def leaf(address: int) -> int:
            likely = rng.choice([0, _ACCESSED | usual, _ACCESSED | usual])
            return address | rng.getrandbits(12) & ~3 | likely | rng.choice([0, 0, 0, 7]) << 52

        for n in range(_WINDOWS):
            block = leaf(rng.choice([A53Script.ARENAS[1], A53Script.ARENAS[1], _STAGE1])) | 1
            table = pages | 3 | rng.choice([0, rng.getrandbits(5)]) << 59
            blocks[_WINDOW // _BLOCK + n] = rng.choice([block, table, table, any_long(rng)])
        last = [leaf(rng.choice(A53Script.ARENAS) + (n % 8 << 12)) | 3 for n in range(512)]
        return struct.pack("<3072Q", *roots, *[0] * 508, *blocks, *last)

    def configure(self, script: A53Script) -> None:
        rng = self._rng
        # The GIC, for the timer whose FIQ ends a round that loops.
        script.store(0x2C01_0000, 1)
        script.store(0x2C01_0100, 1 << 29)
        script.store(0x2C02_F000, 9, 0xFF)

        def usually(value: int) -> int:
            odd = rng.choice([any_long(rng), value ^ 1 << rng.randrange(40)])
            return odd if rng.random() < 0.05 else value

        for op1, walks in ((0, _WALKS | (_WALKS | 0x8000) << 16), (4, _WALKS), (6, _WALKS)):
            vary = usually if op1 != 6 else int  # the player needs EL3
            control = rng.choice([0, 0x1005, 0x1005, rng.getrandbits(13) & 0x1005])
            script.set_system(op1, 10, 2, 0, vary(_MAIR))
            script.set_system(op1, 2, 0, 2, vary(walks))
            script.set_system(op1, 2, 0, 0, vary(_STAGE1))
            script.set_system(op1, 1, 0, 0, vary(0x30C5_C830 | control))
        hcr = 1 << 31 | rng.getrandbits(1) | rng.choice([0, 0, rng.getrandbits(34)])
        for register, value in (
            ((0, 2, 0, 1), _STAGE1 | rng.randrange(4) << 48),  # TTBR1_EL1
            ((0, 1, 0, 2), rng.choice([0, *[3 << 20] * 7])),  # CPACR_EL1
            ((4, 2, 1, 2), _WALKS | 0x40),  # VTCR_EL2
            ((4, 2, 1, 0), _STAGE2 | rng.randrange(4) << 48),  # VTTBR_EL2
            ((4, 1, 1, 0), hcr),
            ((4, 1, 1, 2), 0x33FF),  # CPTR_EL2
            ((6, 1, 1, 2), 0),  # CPTR_EL3
            ((0, 12, 0, 0), A53Script.VECTORS),
            ((4, 12, 0, 0), A53Script.VECTORS),
        ):
            script.set_system(*register, usually(value))

    def add_round(self, script: A53Script) -> None:
        rng = self._rng
        level = rng.choice([*[EL1] * 12, *[EL2] * 6, EL1 - 1, EL3])
        level = level if rng.random() < self._privilege else EL0
        secure = level != EL2 and rng.random() < 0.5
        arenas = A53Script.ARENAS[not secure :]
        window = _WINDOW + _BLOCK * rng.randrange(_WINDOWS) | rng.choice([0, _HIGH])
        code = rng.choice(arenas) if rng.random() < 0.85 else window
        registers = self._registers(rng.choice([*arenas, window]))
        odd = rng.getrandbits(32) & ~0x40 if rng.random() < 0.03 else 0
        script.add(
            code + rng.randrange(0, CODE_BYTES, 4),
            [*registers, *(any_long(rng) for _ in range(16)), registers[13] & ~15],
            scr=4 | int(not secure) | rng.getrandbits(14) & rng.choice([0, 0, 0x3A8A]),
            pstate=rng.getrandbits(32) & 0xF000_0380 | level | odd,
            ticks=rng.choice([150, 600]),
        )
