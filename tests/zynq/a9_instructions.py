"""Forms for random_instructions that the Cortex-M33 lacks: Arm state, double precision and NEON."""

import random_instructions as common

CONSTANT = "#(<0-255>|<0-255> << 8|<0-255> << 24)"
SHIFTED = "R, (lsl|lsr|asr|ror) (#<1-31>|R)"
OPERAND = f"(R|{CONSTANT}|{SHIFTED}|R, rrx)"
ARM = [
    f"(add|adc|sub|sbc|rsb|rsc|and|orr|eor|bic)(s|)? R, R, {OPERAND}",
    f"(cmp|cmn|tst|teq|mvn|mvns|mov|movs)? R, {OPERAND}",
    "(movw|movt)? R, #<0-65535>",
    "mul(s|)? R, R, R",
    "(mla|mlas|mls)? R, R, R, R",
    "(umull|smull|umlal|smlal)(s|)? D, D, R, R",
    "(clz|rbit|rev|rev16|revsh|sxtb|uxth)? R, R",
    "(bfi|ubfx|sbfx)? R, R, #<0-15>, #<1-16>",
    "(ssat|usat)? R, #<1-31>, R(|, lsl #<1-31>|, asr #<1-31>)",
    "(mrs? R, apsr|msr? apsr_nzcvq, R|msr? apsr_nzcvq, #<0-31> << 27)",
    "(ldr|ldrb|ldrh|ldrsb|ldrsh|str|strb|strh)? R, [r7, (#<0-124>|#-<1-124>|r12|-r12)]",
    "(ldr|strb)? R, [r7, (r12|-r12), (lsl|lsr) #2]",
    "(ldr|ldrsb|ldrh|str|strb)? R, ([r7, #(4|-4)]!|[r7], #(4|-4))",
    "(ldrt|ldrsbt|strt|strht)? R, [r7], #(4|-4)",
    "(ldrd|strd)? (r0, r1|r4, r5|r10, r11), ([r7, #(0|12|-20)]|[r7, #-8]!|[r7], #8)",
    "(ldm|stm)(ia|ib|da|db)? r7(!|), {M}",
]

# The core runs most of these itself, between the engine's.
SYSTEM = [
    "ldrex D, [r7]; strex D, r12, [r7]",
    "clrex; strexh D, D, [r7]",
    "(mcr|mrc)? p15, 0, R, c13, c0, 2",
    "(dmb|dsb|isb|pld [r7, #64]|sev; wfe)",
    "setend be; (ldr|ldrh|str) R, [r7, #<0-124>]; setend le",
    "cps #0x12; add lr, r12, r12; mov L, lr; cps #0x1F",
    "mov r6, #<1-9>; 2: eor r5, r6, r5, ror #3; subs r6, #1; bne 2b",
]

D, Q = "d<0-31>", "q<0-15>"
VFP = [
    *common.FLOATING,
    f"(vadd|vsub|vmul|vnmul|vdiv|vmla|vmls|vnmla|vnmls)?.f64 {D}, {D}, {D}",
    f"(vabs|vneg|vsqrt|vmov|vcmp|vcmpe)?.f64 {D}, {D}",
    f"(vcvt?.f32.f64|(vcvt|vcvtr)?.(s32|u32).f64) S, {D}",
    f"vcvt?.f64.(f32|s32|u32) {D}, S",
    "vcvt?.(f64.s32|f64.u16|s16.f64|u32.f64) d20, d20, #<1-16>",
    f"vmov?.f64 {D}, #(1.0|-0.5|31.0)",
    f"(vldr|vstr)? {D}, [r7, #(0|4|-24)]",
    "and r6, R, #0x07C00000; vmsr fpscr, r6",  # the A9 has no short vectors
]

TWO, THREE = f"({D}, {D}|{Q}, {Q})", f"({D}, {D}, {D}|{Q}, {Q}, {Q})"
SIGNED, SCALAR = "(s|u)(8|16|32)", "(16 {0}, d<0-7>[<0-3>]|32 {0}, d<0-15>[<0-1>])"
NEON = [
    f"(vadd|vsub)?.i(8|16|32|64) {THREE}",
    f"(vmul|vmla|vmls|vceq|vtst)?.i(8|16|32) {THREE}",
    f"(vhadd|vrhadd|vhsub|vmax|vmin|vabd|vaba|vcge|vcgt)?.{SIGNED} {THREE}",
    f"(vqadd|vqsub|vrshl|vqshl|vqrshl)?.(s|u)(8|16|32|64) {THREE}",
    f"(vqdmulh|vqrdmulh)?.s(16|32) {THREE}",
    f"(vand|vbic|vorr|vorn|veor|vbsl|vbit|vbif)? {THREE}",
    f"(vadd|vsub|vmul|vmla|vmls|vabd|vmax|vmin|vceq|vcge|vacgt|vrecps|vrsqrts)?.f32 {THREE}",
    f"(vpadd?.(i8|i32|f32)|(vpmax|vpmin)?.(s8|u16|f32)) {D}, {D}, {D}",
    f"(vmul?.p8 {THREE}|vmull?.p8 {Q}, {D}, {D})",
    f"(vaddl|vsubl|vabdl|vabal|vmull|vmlal|vmlsl)?.{SIGNED} {Q}, {D}, {D}",
    f"(vaddw|vsubw)?.{SIGNED} {Q}, {Q}, {D}",
    f"(vqdmull|vqdmlal|vqdmlsl)?.s(16|32) {Q}, {D}, {D}",
    f"(vaddhn|vraddhn|vsubhn|vrsubhn)?.i(16|32|64) {D}, {Q}, {Q}",
    f"((vmul|vmla|vmls)?.i|(vqdmulh|vqrdmulh)?.s){SCALAR.format(TWO)}",
    f"(vmull|vmlal|vqdmlsl)?.s{SCALAR.format(f'{Q}, {D}')}",
    f"(vshr|vsra|vrshr|vrsra)?.(s|u)(8|16|32|64) {TWO}, #<1-8>",
    f"vshl.({SIGNED} {THREE}|i(8|64) {TWO}, #<1-7>)",  # vshl and a condition reads as vshll
    f"(vsli?.|vsri?.|vqshl?.(s|u)|vqshlu?.s)(8|16|32|64) {TWO}, #<1-7>",
    f"((vshrn|vrshrn)?.i|(vqshrn|vqrshrn)?.(s|u)|vq(r|)shrun?.s)(16|32|64) {D}, {Q}, #<1-8>",
    f"vshll?.{SIGNED} {Q}, {D}, #<1-8>",
    f"(vmovn?.i|vqmovn?.(s|u)|vqmovun?.s)(16|32|64) {D}, {Q}",
    f"(vabs|vneg|vqabs|vqneg|vcls|vclz|vpaddl|vpadal)?.s(8|16|32) {TWO}",
    f"(vcnt?.8|vmvn?|vrev16?.8|vrev32?.16|vrev64?.(8|32)|(vrecpe|vrsqrte)?.(u32|f32)) {TWO}",
    f"(vceq|vcge|vcgt|vcle|vclt)?.(s8|s32|f32) {TWO}, #0",
    f"vcvt?.(f32.s32|f32.u32|s32.f32|u32.f32) {TWO}(|, #<1-32>)",
    f"(vcvt?.f16.f32 {D}, {Q}|vcvt?.f32.f16 {Q}, {D})",
    "(vswp?|(vtrn|vuzp|vzip)?.(8|16|32)) (d<0-15>, d<16-31>|q<8-15>, q<0-7>)",
    f"vext?.8 {THREE}, #<0-7>",
    f"(vtbl|vtbx)?.8 {D}, {{(d3|d4-d5|d17-d19|d28-d31)}}, {D}",
    f"(vmov|vmvn|vorr|vbic)?.i(16|32) ({D}|{Q}), #<1-255>(| << 8)",
    f"vdup?.(8|16|32) ({D}|{Q}), (R|{D}[<0-1>])",
    f"(vmov?.(8|16|32) {D}[<0-1>], R|vmov?.(s8|u16|32) R, {D}[<0-1>])",
    "v(ld|st)(1?.(8|32|64) {(d3|d16-d17|d5-d7|d28-d31)}|2?.(8|16) {(d2-d3|d8, d10)}), [r7](!|)",
    "v(ld|st)(3?.(8|32) {d1-d3}|4?.(8|16) {(d20-d23|d0, d2, d4, d6)}), [r7](!|)",
    "v(ld|st)(1?.8 {d9[5]}|2?.16 {d4[2], d6[2]}|3?.32 {d17[1], d18[1], d19[1]}), [r7]",
    "vld(1?.16 {d2[], d3[]}|2?.8 {d8[], d10[]}|4?.32 {d0[], d1[], d2[], d3[]}), [r7]",
]


def unconditional(forms: list[str]) -> list[str]:
    return [form.replace("?", "") for form in forms]


# By name: the state and the forms. NEON takes no condition in Arm state.
GROUPS = {
    "arm_integer": ("arm", 2 * ARM + common.DSP + SYSTEM),
    "thumb_integer": ("thumb", 2 * common.INTEGER + common.DSP + SYSTEM),
    "arm_vfp": ("arm", ARM + 3 * VFP),
    "thumb_vfp": ("thumb", common.INTEGER + 3 * VFP),
    "arm_neon": ("arm", ARM + VFP + 4 * unconditional(NEON)),
    "thumb_neon": ("thumb", common.INTEGER + VFP + 4 * NEON),
}
