"""Machine code that is sound, slightly wrong or plain noise, with loops so that some gets hot."""

import random
import re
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
_A64_REGISTERS = (
    "(sctlr|tcr|ttbr0|mair|spsr|elr|esr|far|tpidr|actlr)_el(1|1|2|3)|(hcr|vtcr|vttbr|cnthctl)_el2"
    "|(ttbr1|cpacr|par|csselr|cntkctl|mdscr|pmintenset)_el1|nzcv|daif|fpcr|fpsr|sp_el0|cntvoff_el2"
    "|cnt(p|v)_(ctl|tval|cval)_el0|pm(cr|cntenset|selr|xevtyper|xevcntr|ccntr|ovsset|swinc)_el0"
)
# X is a register, V a vector and A an address. `expand` would take R, S and D for AArch32's.
_A64 = [
    *4 * ["(add|adds|sub|subs|and|orr|eor|bic) X, X, X(|, lsl #<0-63>|, asr #<0-63>)"],
    "(adc|sbcs|mul|umulh|sdiv|udiv|lsl|ror) X, X, X",
    "((movk|movz|movn) X, #<0-65535>, lsl #(0|16|48)|(clz|rbit|rev) X, X|adr X, .)",
    "((csel|csinc) X, X, X, (eq|lt|hi)|ccmp X, X, #<0-15>, ne|(ubfx|bfi) X, X, #<0-31>, #<1-32>)",
    "((cbz|cbnz) X,|(tbz|tbnz) X, #<0-63>,|b.(eq|lt|cs)|bl) . + (8|12|64)",
    *4 * ["((ldr|str) (X|w<0-6>|q<0-31>|d<0-31>)|(ldrb|ldrsh|strb|strh) w<0-6>), A"],
    "(ldp|stp) (x0, x1|w2, w3|q0, q1), ([x7, #(0|48|-32)]|[sp, #-16]!|[sp], #16|[X])",
    "((ldtr|sttr|ldar|stlr|ldxr) X|(ldnp|stnp) x0, x1), [(x7|X)]",
    "(ldaxr X, [x7]; stlxr w8, X, [x7]|ldxp x0, x1, [x7]; stxp w8, x0, x1, [x7]|clrex)",
    "(ld|st)(1 {v0.16b-v3.16b}|2 {v4.4s, v5.4s}|3 {v1.8h-v3.8h}|4 {v4.b-v7.b}[5]), [(x7|X)]",
    "(fadd|fmul|fdiv|fmax) (d<0-31>, d<0-31>, d<0-31>|V.4s, V.4s, V.4s)",
    "(fcvtzs X, d<0-31>|scvtf d<0-31>, X|fsqrt s<0-31>, s<0-31>|fcmp d<0-31>, d<0-31>)",
    "((add|sqadd|mul|zip1|cmeq) V.8h, V.8h, V.8h|tbl V.16b, {v0.16b-v2.16b}, V.16b|dup V.2d, X)",
    "((aese|aesmc) V.16b, V.16b|sha256h q<0-31>, q<0-31>, V.4s|crc32cx w0, w1, X)",
    *2 * [f"(mrs X, ({_A64_REGISTERS})|msr ({_A64_REGISTERS}), X)"],
    "(msr (daifset|daifclr), #<0-15>|msr spsel, #<0-1>|mrs X, (cntvct_el0|ccsidr_el1|currentel))",
    "(dc (zva|ivac|cvac|civac|cvau|isw|csw|cisw), (x7|X)|ic (iallu|ialluis|ivau, X))",
    "(tlbi (vmalle1(|is)|alle(1|2|3)|vmalls12e1|(vae1|vaae1is|vale2|aside1|ipas2e1), X))",
    "at (s1e(0|1|2|3)|s12e(0|1))(r|w), X",
    "((br|blr|ret) X|eret|(svc|hvc|smc|brk|hlt) 0|wfi|wfe|sev|sevl|isb|dsb sy|prfm pldl1keep, [X])",
    "mov x0, #<0-23>; hlt 0xF000",
]
_A64_OPERANDS = {
    "A": "([x7, #<0-255>]|[x7, #-8]!|[x7], #8|[x7, x12]|[sp, #16]|[X])",
    "X": "x(<0-6>|<0-6>|<13-30>)",
    "V": "v<0-31>",
}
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
_TARGETS = {
    "m33": ("cortex-m33", "-mfpu=fpv5-sp-d16", "-mfloat-abi=softfp"),
    **dict.fromkeys(("arm", "thumb"), ("cortex-a9", "-mfpu=neon-fp16", "-mfloat-abi=softfp")),
    "a64": ("cortex-a53+crypto",),
}


def _step(state: str, rng: random.Random) -> list[str]:
    if state != "a64":
        return common.step(_FORMS[state], rng, state != "arm")
    form = rng.choice(_A64)
    for letter, operand in _A64_OPERANDS.items():
        form = re.sub(rf"\b{letter}\b", operand, form)
    return [common.expand(form, rng)]


class Garbage:
    """For one instruction set: "m33", the A9's "arm" or "thumb", or "a64"."""

    def __init__(self, folder: Path, state: str) -> None:
        self._state, rng = state, random.Random(0)
        mode = ".arm" if state == "arm" else ".thumb"
        lines = [*[".syntax unified", mode] * (state != "a64"), ".global _start", "_start:"]
        for _ in range(_PIECES):  # each after its length
            lines += [".word 9f - 8f", "8:", *_step(state, rng), "9:"]
        source = folder / f"garbage_{state}.s"
        source.write_text("\n".join([*lines, ""]))
        cpu, *options = _TARGETS[state]
        elf = assemble(source, cpu, source.with_suffix(".elf"), *options, "-Wa,--no-warn")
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
        if self._state == "a64":
            return packed([0x5400_0000 | (-distance // 4 & 0x7_FFFF) << 5 | condition])
        if self._state == "arm":
            return packed([condition << 28 | 0x0A00_0000 | -(distance + 8) // 4 & 0xFF_FFFF])
        return struct.pack("<H", 0xD000 | condition << 8 | -(distance + 4) // 2 & 0xFF)
