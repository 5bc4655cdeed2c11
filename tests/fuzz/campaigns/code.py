"""All cores run garbage in both worlds, with protection, caches and the MMU set up at random."""

from pathlib import Path

from fuzz.garbage import Garbage
from fuzz.mutation import packed
from fuzz.oracle import Case
from fuzz.player import ARENA_BYTES, A9Script, M33Script
from fuzz.rig import Rig, examine, play
from fuzz.scene import CODE_BYTES, Scene
from fuzz.scene_a53 import A53Scene
from fuzz.traffic import discover
from twoworlds import Machine

_ROUNDS_EACH_SETTING = 25


class Campaign:
    def __init__(self, folder: Path) -> None:
        self._rig = Rig(folder)
        self._devices = {name: discover(sample) for name, sample in self._rig.samples.items()}
        self._garbage = {state: Garbage(folder, state) for state in ("m33", "arm", "thumb", "a64")}

    def __call__(self, case: Case) -> None:
        rng = case.rng
        board = rng.choice(case.boards)
        kind = {scene.SCRIPT.BOARD: scene for scene in (M33Scene, A9Scene, A53Scene)}[board]
        machine = self._rig.machine(board, timing=rng.random() < 0.7)
        case.confine()
        scene = kind(rng, self._devices[board])
        scene.furnish(machine, self._garbage)
        scripts = kind.SCRIPT.for_each_core()
        for script in scripts:
            script.open_up()
            for _ in range(4 if case.quick else 12):
                scene.configure(script)
                for _ in range(_ROUNDS_EACH_SETTING):
                    scene.add_round(script)
            script.load(machine)
        if rng.random() < 0.2:  # an observed core takes other paths
            machine.start_profile()
            machine.record(functions=True)
        step = "1ms" if board == "musca-a" else "100us"
        play(case, machine, kind.SCRIPT, 2 * sum(map(len, scripts)), step)
        for core, world, _, instructions, _ in machine._platform.usage():
            if instructions:
                case.reached[f"{board}: instructions, CPU{core}, {world}"] += instructions
        case.reached.update(f"{board}: {event['kind']}" for event in machine._platform.events(0))
        examine(machine, rng)


class M33Scene(Scene):
    SCRIPT = M33Script
    _FLASH, _FAST_RAM = 0x1021_0000, 0x3001_8000
    _NON_SECURE_VIEW = 0x2_0000

    def furnish(self, machine: Machine, garbage: dict[str, Garbage]) -> None:
        rng, shared = self._rng, M33Script.ARENAS[1]
        code = garbage["m33"].make(rng, 2 * CODE_BYTES)
        for arena in (*M33Script.ARENAS, self._FLASH, self._FAST_RAM):
            start = 2 * rng.randrange(CODE_BYTES // 2)
            machine.write(arena, code[start : start + CODE_BYTES] + self._data(arena))
        handlers = (shared + rng.randrange(CODE_BYTES) | 1 for _ in range(112))
        machine.write(shared + ARENA_BYTES, packed(handlers))

    def configure(self, script: M33Script) -> None:
        rng, shared = self._rng, M33Script.ARENAS[1]
        script.store(0x5001_0004, rng.choice([0, 1, 1, 5]))  # the instruction cache
        script.store(0xE002_ED08, rng.choice([0, shared + ARENA_BYTES]))  # VTOR_NS
        script.store(0xE000_ED8C, rng.choice([0, 0xC00, 0xC00]))  # NSACR
        script.store(0xE000_EDD8, 2, M33Script.ARENAS[0], M33Script.ARENAS[0] + 0xFE0 | 3)
        for view in (0xE000_0000, 0xE000_0000 + self._NON_SECURE_VIEW):
            script.store(view + 0xED88, rng.choice([0, 0xF0_0000, 0xF0_0000]))  # CPACR
            script.store(view + 0xEF34, rng.getrandbits(6) << 26)  # FPCCR
            script.store(view + 0xED14, rng.getrandbits(11))  # CCR
            for region, arena in enumerate(M33Script.ARENAS):
                base = arena + rng.choice([0, 0, 0x20, 0x1000]) | rng.choice([*[2] * 9, 0, 3, 6])
                script.store(view + 0xED98, region, base, arena + 0x3_FFE1 | rng.choice([0, 2]))
            script.store(view + 0xEDC0, rng.choice([0x44, 0xFF44, 0x04FF]))  # MAIR0
            script.store(view + 0xED94, rng.choice([0, 0, 5, 7]))  # MPU_CTRL

    def add_round(self, script: M33Script) -> None:
        rng = self._rng
        secure = rng.random() < 0.6
        arena = M33Script.ARENAS[not secure]
        code = rng.choice([arena, arena, self._FLASH, self._FAST_RAM]) if secure else arena
        it_and_flags = rng.getrandbits(32) & (0xFE0F_FC00 if rng.random() < 0.1 else 0xF80F_0000)
        script.add(
            code + rng.randrange(0, CODE_BYTES, 2),
            self._registers(arena),
            secure=secure,
            control=2 | (rng.random() > self._privilege),
            xpsr=1 << 24 | it_and_flags,
            ticks=rng.choice([300, 3000]),
        )


class A9Scene(Scene):
    SCRIPT = A9Script
    _TABLE, _PAGES = 0x20_0000, 0x20_4000
    _WINDOW, _WINDOWS = 0x60_0000, 4  # megabytes whose descriptors are random
    _MODES = (0x11, 0x12, 0x13, 0x16, 0x17, 0x1B, 0x1F, 0x1F, 0x1F, 0x1F, 0x1F)

    def furnish(self, machine: Machine, garbage: dict[str, Garbage]) -> None:
        rng = self._rng
        for arena, state in zip(A9Script.ARENAS, ("arm", "thumb"), strict=True):
            machine.write(arena, garbage[state].make(rng, CODE_BYTES) + self._data(arena))
        # Each megabyte is itself, strongly ordered and privileged, unless it is changed here.
        table = [megabyte << 20 | 0x402 for megabyte in range(4096)]
        for arena in A9Script.ARENAS:
            cached = rng.choice([0x100C, 0x100C, 0x1_100C, 0x1000, 0x0008, 0x4004, 0x5000])
            table[arena >> 20] = arena | 0xC02 | cached | rng.choice([0, 1 << 17, 1 << 19])
        for megabyte in range(self._WINDOWS):
            target = rng.choice([*A9Script.ARENAS, *A9Script.ARENAS, self._TABLE])
            section = target | rng.getrandbits(20) & 0xB_7C0C | 0xC02
            kinds = [section, self._PAGES | 1, self._PAGES | 9, target | rng.getrandbits(20)]
            table[(self._WINDOW >> 20) + megabyte] = rng.choice(kinds)
        pages = (
            rng.choice(A9Script.ARENAS) + (page % 8 << 12)
            | rng.getrandbits(12)
            | rng.choice([0, 0x32])
            for page in range(256)
        )
        machine.write(self._TABLE, packed([*table, *pages]))

    def configure(self, script: A9Script) -> None:
        rng = self._rng
        for address, value in (
            (0xF8F0_0000, rng.randrange(2)),  # the SCU
            (0xF8F0_2100, rng.randrange(2)),  # the L2
            *((0xF8F0_1000, 1), (0xF8F0_1100, 1 << 29), (0xF8F0_0104, 0xFF), (0xF8F0_0100, 9)),
            (0xF8F0_0608, 7),  # the timer, whose FIQ ends a round that loops
        ):
            script.store(address, value)
        script.execute(_mcr(1, 1, 2), 0x7_0C00)  # NSACR
        for secure in (True, False):
            mmu_and_caches = rng.choice([0, 0x1805, 0x1805, rng.getrandbits(13) & 0x1C07])
            for register, value in (
                ((2, 0, 0), self._TABLE | rng.getrandbits(7)),  # TTBR0
                ((3, 0, 0), rng.choice([1, 1, 3]) | rng.getrandbits(30) << 2),  # DACR
                ((13, 0, 1), rng.randrange(4)),  # the ASID
                ((1, 0, 1), rng.choice([0, 0x41, 0x4F])),  # ACTLR
                ((1, 0, 2), 0xF0_0000),  # CPACR
                ((1, 0, 0), 0xC5_0078 | mmu_and_caches),  # SCTLR
            ):
                script.execute(_mcr(*register), value, secure=secure)
        script.execute(packed([0xEEE8_0A10]), rng.choice([0, *[1 << 30] * 7]))  # FPEXC

    def add_round(self, script: A9Script) -> None:
        rng = self._rng
        thumb = rng.randrange(2)
        window = self._WINDOW + (rng.randrange(self._WINDOWS) << 20)
        code = A9Script.ARENAS[thumb] if rng.random() < 0.9 else window
        data = rng.choice([*A9Script.ARENAS, window])
        mode = rng.choice(self._MODES) if rng.random() < self._privilege else 0x10
        flags = rng.getrandbits(32) & (0xFF0F_FF80 if rng.random() < 0.1 else 0xF80F_0180)
        script.add(
            code + rng.randrange(0, CODE_BYTES, 2 if thumb else 4),
            self._registers(data),
            scr=4 | rng.getrandbits(6) & rng.choice([0x01, 0x3B]),
            psr=flags | thumb << 5 | mode,
            ticks=rng.choice([400, 2000]),
        )


def _mcr(crn: int, crm: int, opc2: int) -> bytes:
    return packed([0xEE00_0F10 | crn << 16 | opc2 << 5 | crm])
