"""A guest that does as a script says, so that a case needs no compiler.

A script is a list of rounds. Each enters some code with given registers, in a given world and mode,
and lasts until an exception. A core's place in its script survives a reset.
"""

import struct
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from fuzz.mutation import packed
from twoworlds import Machine

ARENA_BYTES = 0x8000


def assemble(source: Path, cpu: str, elf: Path, *options: str) -> Path:
    gcc = "aarch64-linux-gnu-gcc" if cpu.startswith("cortex-a53") else "arm-none-eabi-gcc"
    command = [gcc, f"-mcpu={cpu}", "-nostdlib", "-static", "-Wl,-n,--build-id=none", *options]
    subprocess.run([*command, source, "-o", elf], check=True)
    return elf


class Script:
    """For one core. Registers are r0-r12, SP and LR, and those left out are zero."""

    BOARD: str
    PROGRESS: int  # for each core, its next round and how many it has begun
    ROUNDS: tuple[int, ...]  # by core
    SNIPPETS: int
    ARENAS: tuple[int, int]  # memory for cases to fill: Secure, then open to both worlds
    ACCESSES: dict[str, int]  # instructions that move r2, or r2 and r3, to or from [r0]
    WAIT: bytes  # counts r0 down
    CALL: bytes

    def __init__(self, core: int) -> None:
        self.core = core
        self._rounds: list[list[int]] = []
        self._again = 0
        self._snippets = bytearray()

    @classmethod
    def for_each_core(cls) -> list[Self]:
        return [cls(core) for core in range(len(cls.ROUNDS))]

    @classmethod
    def build_player(cls, folder: Path) -> Path:
        raise NotImplementedError

    def open_up(self) -> None:
        """Gives the Non-secure world its arena, and lifts what else would refuse it everything."""
        raise NotImplementedError

    def enter(self, pc: int, registers: Sequence[int], *, secure: bool, privileged: bool) -> None:
        raise NotImplementedError

    def _snippet_address(self, offset: int, secure: bool) -> int:
        return self.SNIPPETS + 0x8000 * self.core + offset

    def execute(
        self, code: bytes, *registers: int, secure: bool = True, privileged: bool = True
    ) -> None:
        code = (code + self.CALL).ljust(16, b"\0")
        if code not in self._snippets:
            self._snippets += code
        pc = self._snippet_address(self._snippets.index(code), secure)
        self.enter(pc, registers, secure=secure, privileged=privileged)

    def access(self, kind: str, address: int, value: int, **state: bool) -> None:
        self.execute(packed([self.ACCESSES[kind]]), address, 0, value, ~value, **state)

    def store(self, address: int, *values: int) -> None:
        for number, value in enumerate(values):
            self.access("str", address + 4 * number, value)

    def wait(self, turns: int) -> None:
        self.execute(self.WAIT, turns)

    def repeat_from_here(self) -> None:
        """After the last round. Otherwise all of them are repeated."""
        self._again = len(self._rounds)

    def __len__(self) -> int:
        return len(self._rounds)

    def load(self, machine: Machine) -> None:
        base, size = self.ROUNDS[self.core], 4 + 4 * len(self._rounds[0])
        successors = [*range(1, len(self)), self._again]
        rounds = (
            packed([base + size * successor, *words])
            for successor, words in zip(successors, self._rounds, strict=True)
        )
        machine.write(base, b"".join(rounds))
        machine.write(self._snippet_address(0, secure=True), bytes(self._snippets))
        machine.write(self.PROGRESS + 8 * self.core, packed([base, 0]))

    @classmethod
    def rounds_begun(cls, machine: Machine) -> list[int]:
        """By each core. None are seen if the guest has moved its memory away."""
        words = machine._platform.read(cls.PROGRESS, 8 * len(cls.ROUNDS)) or b""
        return [begun for (begun,) in struct.iter_unpack("<4xI", words)]


class A9Script(Script):
    BOARD = "zynq7000"
    PLAYER = 0x10_0000
    PROGRESS = 0x10_F000
    SNIPPETS = 0x11_0000
    ROUNDS = (0x12_0000, 0x19_0000)
    ARENAS = (0x40_0000, 0x50_0000)
    ACCESSES = {
        "str": 0xE580_2000,
        "strh": 0xE1C0_20B0,
        "strb": 0xE5C0_2000,
        "strd": 0xE1C0_20F0,
        "ldr": 0xE590_2000,
        "ldrh": 0xE1D0_20B0,
        "ldrb": 0xE5D0_2000,
        "ldrd": 0xE1C0_20D0,
    }
    WAIT = packed([0xE250_0001, 0x8AFF_FFFD])  # subs r0, #1; bhi back
    CALL = packed([0xEF00_0000])

    @classmethod
    def build_player(cls, folder: Path) -> Path:
        layout = f"-Wl,-Ttext={cls.PLAYER:#x},--defsym=progress={cls.PROGRESS}"
        source = Path(__file__).with_name("player_a9.S")
        return assemble(source, "cortex-a9", folder / "player_a9.elf", layout)

    def open_up(self) -> None:
        self.store(0xF800_0008, 0xDF0D)  # unlocks the SLCR
        self.store(0xF800_0430, 1)  # TZ_DDR_RAM
        self.store(0xF8F0_0054, 0xFFF)  # SNSAC
        self.store(0xE020_0018, 0x7FFF)  # the I/O peripherals

    def enter(self, pc: int, registers: Sequence[int], *, secure: bool, privileged: bool) -> None:
        masked = 0x1C0
        self.add(pc, registers, scr=int(not secure), psr=masked | (0x1F if privileged else 0x10))

    def add(self, pc: int, registers: Sequence[int], scr: int, psr: int, ticks: int = 0) -> None:
        self._rounds.append([scr, psr, ticks, *[*registers, *[0] * 15][:15], pc])


class M33Script(Script):
    BOARD = "musca-a"
    SECURE = 0x1000_0000
    PROGRESS = 0x3000_0000
    SNIPPETS = 0x0006_0000
    ROUNDS = (0x1010_0000, 0x1018_0000)
    ARENAS = (0x1008_0000, 0x0004_0000)
    ACCESSES = {
        "str": 0x2000_F8C0,
        "strh": 0x2000_F8A0,
        "strb": 0x2000_F880,
        "strd": 0x2300_E9C0,
        "ldr": 0x2000_F8D0,
        "ldrh": 0x2000_F8B0,
        "ldrb": 0x2000_F890,
        "ldrd": 0x2300_E9D0,
    }
    WAIT = struct.pack("<2H", 0x3801, 0xD8FD)  # subs r0, #1; bhi back
    CALL = struct.pack("<H", 0xDF00)
    _SECURE_SNIPPETS = 0x1001_0000
    _STACKS = {True: 0x100B_F000, False: 0x0007_F000}  # by whether they are Secure

    @classmethod
    def build_player(cls, folder: Path) -> Path:
        layout = f"-Wl,-Ttext={cls.SECURE:#x},--section-start=.boot=0x10200000"
        symbols = f"-Wl,--defsym=progress={cls.PROGRESS},--defsym=stacks={cls.PROGRESS + 0x1000}"
        source = Path(__file__).with_name("player_m33.S")
        return assemble(source, "cortex-m33", folder / "player_m33.elf", layout, symbols)

    def open_up(self) -> None:
        if self.core == 0:  # the cores would spoil each other's index
            self.store(0x5013_0018, 1, ~0)  # the eSRAM's MPC, for its second 256 KiB
        self.store(0xE000_EDD8, 0, 0x0004_0000, 0x0007_FFE1)  # two regions of the SAU
        self.store(0xE000_EDD8, 1, 0x4000_0000, 0x4FFF_FFE1)
        self.store(0xE000_EDD0, 1)

    def enter(self, pc: int, registers: Sequence[int], *, secure: bool, privileged: bool) -> None:
        self.add(pc, registers, secure=secure, control=2 | int(not privileged))

    def add(
        self,
        pc: int,
        registers: Sequence[int],
        *,
        secure: bool,
        control: int,
        xpsr: int = 1 << 24,
        ticks: int = 0,
    ) -> None:
        r = [*registers, *[0] * 15]
        exc_return = 0xFFFF_FFFD if secure else 0xFFFF_FFBD
        sp = self._STACKS[secure] - 0x1000 * self.core
        frame = [*r[:4], r[12], r[14], pc, xpsr]
        self._rounds.append([exc_return, control, ticks, sp, *frame, *r[4:12]])

    def _snippet_address(self, offset: int, secure: bool) -> int:
        return (self._SECURE_SNIPPETS if secure else self.SNIPPETS) + 0x8000 * self.core + offset

    def load(self, machine: Machine) -> None:
        super().load(machine)
        machine.write(self._snippet_address(0, secure=False), bytes(self._snippets))
