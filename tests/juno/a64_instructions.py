"""Seeded sequences of A64 instructions, in the notation of random_instructions.

x10 points into data and x11 holds a small offset. X and W are other registers, V is a vector, and
% is the width or arrangement that all of a form's operands share.
"""

import random
import re

from random_instructions import OPPOSITES, expand

REGISTERS = [*range(10), 29, 30]


def sized(sizes: str, *forms: str) -> list[str]:
    return [f"({'|'.join(form.replace('%', size) for size in sizes.split())})" for form in forms]


def paired(pairs: str, *forms: str) -> list[str]:
    """For narrow and wide operands: & is the wide one, and ^ the suffix for an upper half."""
    choices = [pair.split(":") for pair in pairs.split()]

    def fill(form: str, narrow: str, wide: str) -> str:
        upper = narrow in ("16b", "8h", "4s")
        return form.replace("%", narrow).replace("&", wide).replace("^", "2" * upper)

    return [f"({'|'.join(fill(form, *choice) for choice in choices)})" for form in forms]


INTEGER = [
    *sized(
        "X W",
        "(add|sub)(s|) %, %, (%|#<0-4095>(|, lsl #12)|%, (lsl|lsr|asr) #<1-31>)",
        "(add|sub)(s|) %, %, W, (s|u)xt(b|h|w) #<0-4>",
        "(adc|sbc)(s|) %, %, %",
        "(and|ands|bic|bics|orr|orn|eor|eon) %, %, %(|, (lsl|lsr|asr|ror) #<1-31>)",
        "(and|ands|orr|eor) %, %, #(1|0xFF|0x3FF) << <0-21>",
        "(cmp|cmn|tst|neg|ngcs|mvn) %, %",
        "(movz|movn|movk) %, #<0-65535>, lsl #(0|16)",
        "(lsl|lsr|asr|ror|udiv|sdiv|mul) %, %, %",
        "(madd|msub) %, %, %, %",
        "(clz|cls|rbit|rev|rev16) %, %",
        "(sbfm|ubfm|bfm) %, %, #<0-31>, #<0-31>",
        "extr %, %, %, #<0-31>",
        "(csel|csinc|csinv|csneg) %, %, %, ?",
        "(ccmp|ccmn) %, (%|#<0-31>), #<0-15>, ?",
    ),
    "(sbfm|ubfm|bfm) X, X, #<0-63>, #<0-63>",
    "(movk X, #<0-65535>, lsl #(32|48)|rev32 X, X|extr X, X, X, #<32-63>)",
    "(s|u)(m(add|sub)l X, W, W, X|mulh X, X, X)",
    "crc32(c|)((b|h|w) W, W, W|x W, W, X)",
    "(mrs X, nzcv|msr nzcv, X|adr X, .|adrp X, .)",
]

OFFSET = "[x10, (#<0-255>|#-<1-255>|x11|w11, (s|u)xtw)]"
MOVING = "([x10, #(3|-3|16|-16)]!|[x10], #(3|-3|16|-16))"
PAIR = "([x10, #(0|48|-32)]|[x10, #(16|-16)]!|[x10], #(16|-16))"
ALIGNED = "and x12, x10, #-16;"
MEMORY = [
    f"((ldr|str) (X|W)|(ldr|str)(b|h) W|ldrs(b|h) (X|W)|ldrsw X), ({OFFSET}|{MOVING})",
    "(ldr|str)( X, [x10, x11, lsl #3]|h W, [x10, w11, sxtw #1])",
    "((ldtr|sttr) (X|W)|(ldtrsb|ldtrh|sttrb) W|ldtrsw X), [x10, #(-|)<0-255>]",
    f"((ldp|stp) (x<0-4>, x<5-9>|w<5-9>, w<0-4>)|ldpsw x<0-9>, x30), {PAIR}",
    "(ldnp|stnp) (x<0-4>, x<5-9>|q<0-15>, q<16-31>), [x10, #(0|32)]",
    f"(ldr|str) (b|h|s|d|q)<0-31>, ({OFFSET}|{MOVING})",
    f"(ldp|stp) (s<0-15>, s<16-31>|d<16-31>, d<0-15>|q<0-15>, q<16-31>), {PAIR}",
    "(ldr (X|W|q<0-31>)|ldrsw X), 2f; b 3f; 2: .rept 4; .word <0-4294967295>; .endr; 3:",
    f"{ALIGNED} ((ldar|stlr) (X|W)|(ldar|stlr)(b|h) W), [x12]",
    f"{ALIGNED} 2: ld(a|)xr x13, [x12]; st(l|)xr w14, X, [x12]; cbnz w14, 2b; mov X, x13",
    f"{ALIGNED} 2: ldxp x13, x14, [x12]; stxp w15, x14, X, [x12]; cbnz w15, 2b",
    "(dc zva, x10|prfm pldl1keep, [x10, #64]|dmb ish|dsb sy|isb|clrex|sev; wfe)",
    "mov x12, #<1-9>; 2: eor X, x12, X, ror #3; subs x12, x12, #1; b.ne 2b",
    *sized(
        "8b 16b 4h 4s 2d",
        "(ld|st)1 {(v3.%|v31.%, v0.%|v5.%-v7.%|v28.%-v31.%)}, [x10](|, x11)",
        "(ld|st)(2 {v8.%, v9.%}|3 {v1.%-v3.%}|4 {v20.%-v23.%}), [x10]",
        "ld(1r {v2.%}|2r {v10.%, v11.%}|3r {v12.%-v14.%}|4r {v15.%-v18.%}), [x10]",
    ),
    *sized("b h s d", "(ld|st)(1 {v9.%}|2 {v4.%, v5.%}|4 {v24.%-v27.%})[<0-1>], [x10](|, x11)"),
]

S, D = "s<0-31>", "d<0-31>"
FLOATING = [
    *sized(
        f"{S} {D}",
        "f(add|sub|mul|nmul|div|max|min|maxnm|minnm|abd|mulx|recps|rsqrts|cmge|acgt) %, %, %",
        "f(n|)m(add|sub) %, %, %, %",
        "f(abs|neg|sqrt|mov|recpe|recpx|rsqrte|rint(a|i|m|n|p|x|z)) %, %",
        "fcmp(e|) %, (%|#0.0)",
        "fccmp(e|) %, %, #<0-15>, ?",
        "fcsel %, %, %, ?",
        "fcvt(a|m|n|p|z)(s|u) (X|W|%), %",
        "fcvtz(s|u) (X|W|%), %, #<1-32>",
        "(s|u)cvtf %, (X|W|%)(|, #<1-32>)",
        "fmov %, #(1.0|-0.5|31.0)",
        "fcvt (h<0-31>, %|%, h<0-31>)",
    ),
    f"(fcvt {D}, {S}|fcvt(xn|) {S}, {D})",
    f"fmov ({S}, W|W, {S}|{D}, X|X, {D}|V.d[1], X|X, V.d[1])",
    "(mrs X, fpsr|and x12, X, #0x07C00000; msr fpcr, x12)",
]

WIDENING = "8b:8h 16b:8h 4h:4s 8h:4s 2s:2d 4s:2d"
SIMD = [
    *sized(
        "8b 16b 4h 8h 2s 4s 2d",
        "(add|sub|addp|cm(eq|ge|gt|hi|hs|tst)|(s|u)(qadd|qsub|shl|rshl|qshl|qrshl)) V.%, V.%, V.%",
        "(abs|neg|sqabs|sqneg|suqadd|usqadd) V.%, V.%",
        "cm(eq|ge|gt|le|lt) V.%, V.%, #0",
        "((s|u)(r|)(shr|sra)|sri|shl|sli|(s|u)qshl|sqshlu) V.%, V.%, #<1-7>",
        "(zip|uzp|trn)(1|2) V.%, V.%, V.%",
    ),
    *sized(
        "8b 16b 4h 8h 2s 4s",
        "(mul|mla|mls|(s|u)(hadd|rhadd|hsub|max|min|maxp|minp|abd|aba)) V.%, V.%, V.%",
        "(cls|clz|rev64) V.%, V.%",
        "dup V.%, W",
    ),
    *sized(
        "8b 16b",
        "(and|bic|orr|orn|eor|bsl|bit|bif|pmul) V.%, V.%, V.%",
        "(cnt|not|rbit|rev16|rev32) V.%, V.%",
        "ext V.%, V.%, V.%, #<0-7>",
        "tb(l|x) V.%, {(v3.16b|v31.16b, v0.16b|v17.16b-v19.16b|v28.16b-v31.16b)}, V.%",
    ),
    *paired(
        WIDENING,
        "(s|u)(addl|subl|abdl|abal|mull|mlal|mlsl)^ V.&, V.%, V.%",
        "(s|u)(addw|subw)^ V.&, V.&, V.%",
        "(r|)(add|sub)hn^ V.%, V.&, V.&",
        "(xtn|sqxtn|uqxtn|sqxtun)^ V.%, V.&",
        "((|sq|uq)(r|)shrn|sq(r|)shrun)^ V.%, V.&, #<1-8>",
        "(s|u)shll^ V.&, V.%, #<0-7>",
    ),
    *paired("8b:4h 8h:4s 2s:1d 4s:2d", "(s|u)(add|ada)lp V.&, V.%"),
    *paired("8b:b 16b:b 8h:h 4s:s", "(addv|(s|u)(max|min)v) &<0-31>, V.%"),
    *paired("16b:h 4h:s 4s:d", "(s|u)addlv &<0-31>, V.%"),
    *paired("4h:h 8h:h 2s:s 4s:s", "(mul|mla|mls|sq(r|)dmulh) V.%, V.%, v<0-15>.&[<0-3>]"),
    *paired("4h:4s 8h:4s 4s:2d", "sqdm(ull|lal|lsl)^ V.&, V.%, V.%"),
    *paired("4h:4s 4s:2d", "fcvt(l^ V.&, V.%|n^ V.%, V.&)"),
    *paired("2s:s 4s:s 2d:d", "fm(ul|ulx|la|ls) V.%, V.%, V.&[<0-1>]", "dup V.%, V.&[<0-1>]"),
    *sized(
        "2s 4s 2d",
        "f(add|sub|mul|div|mla|mls|abd|addp|(max|min)(nm|)(p|)|cmeq|acge|recps) V.%, V.%, V.%",
        "(f(abs|neg|sqrt|recpe|rsqrte|rint(a|m|x)|cvt(a|n|z)(s|u))|(s|u)cvtf) V.%, V.%",
    ),
    *sized(
        "b h s d", "ins V.%[<0-1>], V.%[<0-1>]", "(s|u)q(add|sub|rshl) %<0-31>, %<0-31>, %<0-31>"
    ),
    f"(f(max|min)(nm|)v {S}, V.4s|(f|)addp {D}, V.2d|u(recpe|rsqrte) V.4s, V.4s)",
    "(ins V.h[<0-7>], W|ins V.d[1], X|(s|u)mov W, V.b[<0-15>]|smov X, V.s[<0-3>])",
    "(movi|mvni|orr|bic) V.(4h|4s), #<0-255>, lsl #(0|8)",
]

CRYPTO = [
    "aes(e|d|mc|imc) V.16b, V.16b",
    "pmull( V.8h, V.8b, V.8b| V.1q, V.1d, V.1d|2 V.1q, V.2d, V.2d)",
    f"(sha1(c|m|p) q<0-31>, {S}, V.4s|sha1h {S}, {S})",
    "sha256h(2|) q<0-31>, q<0-31>, V.4s",
    "((sha1su0|sha256su1) V.4s, |(sha1su1|sha256su0) )V.4s, V.4s",
]

GROUPS = {
    "integer": INTEGER + MEMORY,
    "floating": INTEGER + MEMORY + 4 * FLOATING,
    "simd": MEMORY + FLOATING + 3 * (SIMD + CRYPTO),
}


def instruction(form: str, rng: random.Random) -> str:
    text = expand(form, rng, rng.choice(rng.choice(OPPOSITES)))
    text = re.sub(r"\b[XW]\b", lambda letter: f"{letter[0].lower()}{rng.choice(REGISTERS)}", text)
    return re.sub(r"\bV\b", lambda _: f"v{rng.randrange(32)}", text)


def step(forms: list[str], rng: random.Random) -> list[str]:
    """An instruction, a branch over an instruction, or a trip through the stack."""
    kind = rng.random()
    line = instruction(rng.choice(forms), rng)
    if kind < 0.15:
        return [instruction("(b.?|cb(n|)z (X|W),|tb(n|)z X, #<0-63>,) 1f", rng), line, "1:"]
    if kind < 0.2:
        return [instruction("stp X, X, [sp, #-16]!", rng), line, "ldp x3, x30, [sp], #16"]
    return [line]


def sequences(seed: int, forms: list[str], count: int, length: int) -> list[list[str]]:
    rng = random.Random(seed)
    return [[line for _ in range(length) for line in step(forms, rng)] for _ in range(count)]


def any_word(rng: random.Random) -> str:
    """Any encoding of arithmetic or of an access, defined or not, that keeps to its registers."""

    def put(low: int, value: int) -> int:
        return word & ~(31 << low) | value << low

    mask, group = rng.choice([(0xE, 0x8), (0x7, 0x5), (0x7, 0x7), (0x7, 0x7), (0x5, 0x4)])
    word = rng.getrandbits(32) & ~(mask << 25) | group << 25
    word = put(0, rng.randrange(9))
    word = put(5, 10 if group == 0x4 else rng.randrange(9))
    if group == 0x4:
        word = put(16, 11)
        if word >> 28 & 3 == 2 or word >> 26 & 15 == 2:  # a pair, or an exclusive
            word = put(10, 31)
        if word >> 23 & 127 == 0x10:  # QEMU does not check the alignment of a store-exclusive
            word |= 1 << 22
    elif group == 0x5:
        word = put(16, rng.randrange(12))
        word = put(10, rng.randrange(12)) if word >> 24 & 31 == 0x1B else word  # an addend
    return f".inst {word:#010x}"


def words(seed: int, count: int, length: int) -> list[list[str]]:
    rng = random.Random(seed)
    return [[any_word(rng) for _ in range(length)] for _ in range(count)]
