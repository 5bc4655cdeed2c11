"""The Juno's scripts."""

from collections.abc import Sequence
from pathlib import Path

from fuzz.mutation import packed
from fuzz.player import Script, assemble

_SCR = 0x530  # AArch64 below, with HVC
_MASKED = 0x3C0
EL0, EL1, EL2, EL3 = 0x0, 0x5, 0x9, 0xD  # as in a PSTATE


class A53Script(Script):
    """Registers are x0-x30 and SP. What is Secure and privileged runs in EL3."""

    BOARD = "juno"
    PLAYER = 0x0400_1000
    PROGRESS = 0x2E00_0000  # never cached, as the cores share its line
    VECTORS = 0x8000_0000  # of EL1 and EL2
    SNIPPETS = 0x8001_0000
    ROUNDS = (0x8080_0000, 0x80A0_0000, 0x80C0_0000, 0x80E0_0000)
    ARENAS = (0x0401_0000, 0x8040_0000)
    ACCESSES = {
        "str": 0xB900_0002,
        "strh": 0x7900_0002,
        "strb": 0x3900_0002,
        "strd": 0xF900_0002,
        "stp": 0xA900_0C02,
        "ldr": 0xB940_0002,
        "ldrh": 0x7940_0002,
        "ldrb": 0x3940_0002,
        "ldrd": 0xF940_0002,
        "ldp": 0xA940_0C02,
    }
    WAIT = packed([0xF100_0400, 0x54FF_FFE8])  # subs x0, x0, #1; b.hi back
    CALL = packed([0xD400_0001])

    @classmethod
    def build_player(cls, folder: Path) -> Path:
        layout = f"-Wl,-Ttext={cls.PLAYER:#x},--section-start=.open={cls.VECTORS:#x}"
        source, elf = Path(__file__).with_name("player_a53.S"), folder / "player_a53.elf"
        return assemble(source, "cortex-a53", elf, layout, f"-Wl,--defsym=progress={cls.PROGRESS}")

    def open_up(self) -> None:
        self.store(0x2A4A_0114, ~0)  # the TZC-400's region 0

    def enter(self, pc: int, registers: Sequence[int], *, secure: bool, privileged: bool) -> None:
        level = (EL3 if secure else EL1) if privileged else EL0
        self.add(pc, registers, scr=int(not secure), pstate=_MASKED | level)

    def add(self, pc: int, registers: Sequence[int], scr: int, pstate: int, ticks: int = 0) -> None:
        *general, sp = [*registers, *[0] * 32][:32]
        halves = (half for value in (pc, sp, *general) for half in (value, value >> 32))
        self._rounds.append([ticks, _SCR | scr, pstate, *halves])

    def set_system(self, op1: int, crn: int, crm: int, op2: int, value: int) -> None:
        self.execute(packed([0xD518_0000 | op1 << 16 | crn << 12 | crm << 8 | op2 << 5]), value)
