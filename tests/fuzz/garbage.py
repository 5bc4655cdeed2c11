"""Machine code that is sound, slightly wrong or plain noise, with loops so that some gets hot."""

import random
import struct
from pathlib import Path

import random_instructions as common
from fuzz.mutation import packed
from fuzz.player import assemble
from twoworlds._images import read_image
from zynq import a9_instructions as a9

_PIECES = 1200
_SPECIAL = "(msp|psp|msplim|psplim|primask|basepri|faultmask|control)(|_ns)"
_M33_SYSTEM = [
    f"(mrs R, {_SPECIAL}|msr {_SPECIAL}, R)",
    "(cpsie|cpsid) (i|f)",
    "(bx|blx|bxns|blxns) R",
    "(sg|svc 0|udf 0|bkpt 0|wfi|wfe|sev|isb|dsb|clrex)",
    "(tt|ttt|tta|ttat) R, R",
    "(ldrex|ldaexh) D, [r7]; (strex|stlexb) D, r12, [r7]",
    "(vlstm|vlldm|mov sp,) R",
    "(tbb [L, L]|ldr pc, [L]|pop {r0, pc}|str R, [L]|ldr R, [L]|stm r0, {r1-r6})",
    "movs r0, #<0-23>; bkpt 0xAB",
]
_A9_SYSTEM = [
    "(mcr|mrc) p15, 0, R, c(1|2|3|5|6|9|10|12|13|15), c(0|0|1|2|12|13|14), <0-2>",
    "mcr p15, 0, R, c7, (c5, 0|c5, 1|c5, 6|c6, 1|c6, 2|c10, 1|c10, 2|c11, 1|c14, 1|c14, 2)",
    "mcr p15, 0, R, (c7, c8, <0-7>|c8, c(3|5|6|7), <0-3>|c9, c12, <0-5>|c13, c0, 1)",
    "(mcr|mrc) p14, 0, R, c0, c<0-5>, <0-7>",
    "mrc p15, 0, r0, c1, c0, 0; eor r0, #(1|2|4|0x800|0x1000); mcr p15, 0, r0, c1, c0, 0",
    "((cpsie|cpsid) (a|i|f)|cps #(0x10|0x11|0x13|0x16|0x1A|0x1F)|setend (be|le))",
    "(msr (cpsr_c|cpsr_x|spsr_fsxc), R|mrs R, spsr|vmsr (fpexc|fpscr), R)",
    "(srsdb sp!, #0x13|rfeia L|subs pc, lr, #4|(bx|blx) R|ldr pc, [L]|pop {r0, pc})",
    "(svc 0|smc 0|bkpt 0|wfi|wfe|sev|pli [R]|pld [R]|pldw [R])",
    "(ldrexd r2, r3, [r7]; strexd r0, r2, r3, [r7]|str R, [L]|ldr R, [L]|stm r0, {r1-r6})",
    *a9.SYSTEM,
]
_THUMB = common.INTEGER + common.DSP
_FORMS = {
    "m33": [
        *(5 * common.INTEGER + _THUMB + common.ARMV8_INTEGER),  # which is all that CPU0 has
        *(common.FLOATING + common.ARMV8_FLOATING + 2 * _M33_SYSTEM),
    ],
    "arm": [
        *(a9.ARM + common.DSP + a9.VFP[::2] + a9.unconditional(a9.NEON) + 2 * _A9_SYSTEM),
        "(mov r0, #<0-23>; svc 0x123456|(ldm|stm) L, {r0, r8, sp, lr}^|ldm L, {r0, pc}^)",
    ],
    "thumb": [
        *(_THUMB + a9.VFP[1::2] + a9.NEON + 2 * _A9_SYSTEM),
        "(movs r0, #<0-23>; svc 0xAB|tbb [L, L])",
    ],
}


class Garbage:
    """For one instruction set: "m33", or the A9's "arm" or "thumb"."""

    def __init__(self, folder: Path, state: str) -> None:
        self._arm, rng = state == "arm", random.Random(0)
        lines = [".syntax unified", ".arm" if self._arm else ".thumb", ".global _start", "_start:"]
        for _ in range(_PIECES):  # each after its length
            step = common.step(_FORMS[state], rng, not self._arm)
            lines += [".word 9f - 8f", "8:", *step, "9:"]
        source = folder / f"garbage_{state}.s"
        source.write_text("\n".join([*lines, ""]))
        cpu, fpu = ("cortex-m33", "fpv5-sp-d16") if state == "m33" else ("cortex-a9", "neon-fp16")
        options = (f"-mfpu={fpu}", "-mfloat-abi=softfp", "-Wa,--no-warn")
        elf = assemble(source, cpu, source.with_suffix(".elf"), *options)
        code, at, self._pieces = read_image(elf).segments[0][1], 0, []
        for _ in range(_PIECES):
            (length,) = struct.unpack_from("<I", code, at)
            self._pieces.append(code[at + 4 : at + 4 + length])
            at += 4 + length

    def make(self, rng: random.Random, size: int) -> bytes:
        noise, code = rng.choice([0, 0.03, 0.2, 1]), bytearray()
        while len(code) < size:
            body = b"".join(self._piece(rng, noise) for _ in range(rng.randint(1, 8)))
            code += body + (self._branch_back(rng, len(body)) if rng.random() < 0.3 else b"")
        return bytes(code[:size])

    def _piece(self, rng: random.Random, noise: float) -> bytes:
        piece = rng.choice(self._pieces)
        if rng.random() >= noise:
            return piece
        if rng.random() < 0.5:
            return rng.randbytes(4)
        flipped = int.from_bytes(piece, "little") ^ 1 << rng.randrange(8 * len(piece))
        return flipped.to_bytes(len(piece), "little")

    def _branch_back(self, rng: random.Random, distance: int) -> bytes:
        condition = rng.randrange(14)
        if self._arm:
            return packed([condition << 28 | 0x0A00_0000 | -(distance + 8) // 4 & 0xFF_FFFF])
        return struct.pack("<H", 0xD000 | condition << 8 | -(distance + 4) // 2 & 0xFF)
