"""Seeded sequences of instructions whose results the architecture defines.

r7 points into a page of data and r12 holds a small offset; the other registers are fair game.
The integer forms are Thumb's. Each core's tests add what only that core has.
"""

import random
import re

NOTES_EACH = 17
LOW = [f"r{n}" for n in range(7)]
ANY = [*LOW, "r8", "r9", "r10", "r11", "lr"]
OPPOSITES = [("eq", "ne"), ("cs", "cc"), ("mi", "pl"), ("vs", "vc"), ("hi", "ls"), ("ge", "lt")]
OPPOSITES += [("gt", "le")]
EDGES = [0, 1, 31, 32, 33, 0x7F, 0x80, 0xFF, 0x7FFF, 0x8000, 0x7FFF8000, 0x80808080, 0x7FFFFFFF]
EDGES += [0x80000000, 0xFFFFFFFF, 0x3F800000, 0x7F800000, 0xFF800000, 0x7FC00000, 0x7F800001]
EDGES += [0x00800000, 0x7F7FFFFF, 0x4F000000, 0x3F000000, 0x80008000]

# (a|b) is a choice, <1-8> a number and ? the place of a condition. R is a register, L a low one,
# S a floating-point one and K a constant; no register appears twice where Rs are written D.
OPERAND = "(R|K|R, (lsl|lsr|asr|ror) #<1-31>|R, rrx)"
INTEGER = [
    f"(add|adc|sub|sbc|rsb|and|orr|orn|eor|bic)(s|)? R, R, {OPERAND}",
    f"(cmp|cmn|tst|teq)? R, {OPERAND}",
    f"mvn(s|)? R, {OPERAND}",
    "(add|adc|sub|sbc|and|orr|eor|bic|lsl|lsr|asr|ror|mov|mvn|neg)(s|)? L, L",
    "(add|sub|mov)(s|)? L, #<0-255>",
    "(lsl|lsr|asr|ror)(s|)? R, R, (R|#<1-31>)",
    "(addw|subw)? R, R, #<0-4095>",
    "(movw|movt)? R, #<0-65535>",
    "mul? R, R, R",
    "(mla|mls)? R, R, R, R",
    "(umull|smull|umlal|smlal)? D, D, R, R",
    "(clz|rbit|rev|rev16|revsh)? R, R",
    "(sxtb|sxth|uxtb|uxth)? R, R(|, ror #8|, ror #16|, ror #24)",
    "(bfi|ubfx|sbfx)? R, R, #<0-15>, #<1-16>",
    "bfc? R, #<0-15>, #<1-16>",
    "(ssat|usat)? R, #<1-31>, R(|, lsl #<1-31>|, asr #<1-31>)",
    "mrs? R, apsr",
    "msr? apsr_nzcvq, R",
    "(ldr|ldrb|ldrh|ldrsb|ldrsh|str|strb|strh)? R, [r7, (#<0-124>|#-<1-124>|r12|r12, lsl #2)]",
    "(ldr|ldrsb|ldrh|str|strb)? R, ([r7, #(4|-4)]!|[r7], #(4|-4))",
    "(ldrt|ldrsbt|strt|strht)? R, [r7, #<0-124>]",
    "(ldrd|strd)? D, D, ([r7, #(0|12|-20)]|[r7, #-8]!|[r7], #8)",
    "(ldm|stm|ldmdb|stmdb)? r7(!|), {M}",
]
ARMV8_INTEGER = ["(sdiv|udiv)? R, R, R", "(lda|ldab|ldah|stl|stlb|stlh)? R, [r7]"]
DSP = [
    "(s|q|sh|u|uq|uh)(add8|add16|sub8|sub16|asx|sax)? R, R, R",
    "(qadd|qsub|qdadd|qdsub|sel|usad8|smmul|smmulr)? R, R, R",
    "(smul(b|t|w)(b|t)|smu(a|s)d(x|))? R, R, R",
    "(smla(b|t|w)(b|t)|sml(a|s)d(x|)|smml(a|s)(r|)|usada8)? R, R, R, R",
    "(smlal(b|t)(b|t)|sml(a|s)ld(x|)|umaal)? D, D, R, R",
    "(s|u)xta(b|h|b16)? R, R, R(|, ror #8|, ror #24)",
    "(s|u)xtb16? R, R",
    "(ssat16|usat16)? R, #<1-15>, R",
    "(pkhbt? R, R, R, lsl|pkhtb? R, R, R, asr) #<1-31>",
    "msr? apsr_g, R",
]
FLOATING = [
    "(vadd|vsub|vmul|vnmul|vdiv|vmla|vmls|vnmla|vnmls)?.f32 S, S, S",
    "(vabs|vneg|vsqrt|vmov|vcmp|vcmpe)?.f32 S, S",
    "(vcvt|vcvtr)?.(s32|u32).f32 S, S",
    "vcvt?.f32.(s32|u32) S, S",
    "vcvt?.(f32.s32|f32.u16|s16.f32|u32.f32) s5, s5, #<1-16>",
    "(vcvtb|vcvtt)?.(f32.f16|f16.f32) S, S",
    "vmov?.f32 S, #(1.0|-0.5|31.0)",
    "vmov? (S, R|R, S|D, D, d<0-15>|d<0-15>, R, R)",
    "vmrs? (APSR_nzcv|R), fpscr",
    "(vldr|vstr)? (S|d<0-15>), [r7, #(0|4|-24)]",
    "(vldmia|vstmia|vldmdb|vstmdb)? r7!, {(s3-s9|d4-d6|s30-s31)}",
]
ARMV8_FLOATING = [
    "(vfma|vfms|vfnma|vfnms)?.f32 S, S, S",
    "(vrintr|vrintz|vrintx)?.f32 S, S",
    "vmsr? fpscr, R",
    "(vmaxnm|vminnm|vseleq|vselge|vselgt|vselvs).f32 S, S, S",
    "(vrint(a|n|p|m).f32|vcvt(a|n|p|m).(s32|u32).f32) S, S",
]


def expand(form: str, rng: random.Random, condition: str = "") -> str:
    while choice := re.search(r"\(([^()]*)\)", form):
        form = form[: choice.start()] + rng.choice(choice[1].split("|")) + form[choice.end() :]
    distinct = rng.sample(ANY, 2)
    fillers = {
        "R": lambda: rng.choice(ANY),
        "L": lambda: rng.choice(LOW),
        "D": distinct.pop,
        "S": lambda: f"s{rng.randrange(32)}",
        "K": lambda: f"#{rng.randrange(256) * rng.choice([1, 0x01010101, 1 << 9, 1 << 24])}",
        "M": lambda: ", ".join(sorted(rng.sample(ANY, rng.randint(2, 10)), key=ANY.index)),
    }
    form = re.sub(r"\b[RLDSKM]\b", lambda letter: fillers[letter[0]](), form)
    form = re.sub(r"<(\d+)-(\d+)>", lambda n: str(rng.randint(int(n[1]), int(n[2]))), form)
    return form.replace("?", condition)


def step(forms: list[str], rng: random.Random, thumb: bool) -> list[str]:
    """An instruction, an IT block, a branch over an instruction, or a trip through the stack."""
    kind = rng.random()
    conditions = rng.sample(rng.choice(OPPOSITES), 2)
    if kind < 0.2:
        others = rng.choices([0, 1], k=rng.randrange(4))
        conditional = [form for form in forms if "?" in form]
        return [
            f"it{''.join('te'[other] for other in others)} {conditions[0]}",
            *(expand(rng.choice(conditional), rng, conditions[n]) for n in [0, *others]),
        ]
    instruction = expand(rng.choice(forms), rng)
    if kind < 0.3:
        branch = "(b?|cbz L,|cbnz L,) 1f" if thumb else "b? 1f"
        return [expand(branch, rng, conditions[0]), instruction, "nop", "1:"]
    if kind < 0.35:
        push = expand("push {M}", rng)
        return [push, instruction, push.replace("push", "pop")]
    return [instruction]


def sequences(
    seed: int, forms: list[str], count: int, length: int, thumb: bool = True
) -> list[list[str]]:
    rng = random.Random(seed)
    return [[line for _ in range(length) for line in step(forms, rng, thumb)] for _ in range(count)]


def source(seed: int, bodies: list[list[str]], fpu: bool) -> str:
    """The C file that runs them, each from random registers, with runtime/instructions.h."""
    rng = random.Random(seed)
    values = [rng.choice([rng.choice(EDGES), rng.getrandbits(32)]) for _ in range(512)]
    lines = [f"#define FPU {int(fpu)}", '#include "instructions.h"']
    for number, body in enumerate(bodies):
        text = "\\n".join(body)
        lines.append(f'SEQUENCE(sequence{number}, "{text}")')
    names = ", ".join(f"sequence{number}" for number in range(len(bodies)))
    lines.append(f"static Sequence* const all[] = {{{names}, 0}};")
    lines.append(f"static const uint32_t values[] = {{{', '.join(map(hex, values))}}};")
    lines.append('CASE(sequences, "") { run_sequences(all, values); }')
    return "\n".join(lines) + "\n"


def assert_same_results(bodies: list[list[str]], ours: list[int], theirs: list[int]) -> None:
    """The last note, which counts the interrupts, may differ."""
    assert len(ours) == len(theirs) == len(bodies) * NOTES_EACH + 1
    for number, body in enumerate(bodies):
        own = slice(number * NOTES_EACH, (number + 1) * NOTES_EACH)
        assert ours[own] == theirs[own], (ours[own], theirs[own], "; ".join(body))
