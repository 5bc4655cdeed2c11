// The FPU's context: access rights, lazy stacking, and hiding Secure registers.
#include "cases.h"

enum { FULL_ACCESS = 0xF00000, CP10_CP11 = 0xC00 };
enum { LSPACT = 1, TS = 1 << 26, CLRONRET = 1 << 28, LSPENS = 1 << 29, LSPEN = 1 << 30 };

#define SINGLE(n)                                                                                  \
    ({                                                                                             \
        uint32_t value_;                                                                           \
        __asm__ volatile("vmov %0, s" #n : "=r"(value_)::"memory");                                \
        value_;                                                                                    \
    })
#define TOKEN ((uint32_t)__builtin_return_address(0))

static void enable_fpu(void) {
    CPACR = NS(CPACR) = FULL_ACCESS;
    NSACR = CP10_CP11;
    SYNC();
}

static void use_fpu(void) {
    enable_fpu();
    DO("movs r0, #0xA; vmov s0, r0; movs r0, #0xB; vmov s31, r0");
}

EITHER_WORLD void note_and_spoil(void) {
    note(SINGLE(0));
    note(SINGLE(31));
    DO("movs r0, #0xEE; vmov s0, r0; vmov s31, r0");
}

static void spoil(void) { note_and_spoil(); }
NON_SECURE static void ns_spoil(void) { note_and_spoil(); }
NON_SECURE static void ns_note_token(void) { note(TOKEN); }
NON_SECURE_ASM(ns_use, "vmov s0, r0; bx lr")

CASE(identity, "1 10110021 11000011 40 c0000004") {
    note(CPU_IDENTITY);
    note(REG(0xE000EF40));
    note(REG(0xE000EF44));
    note(REG(0xE000EF48));
    note(FPCCR);
}

CASE(fpu_starts_disabled, "UsageFault NOCP") { DO("vmov s0, r0"); }

CASE(fpu_for_privileged_code_only, "UsageFault NOCP") {
    CPACR = 0x500000;
    SYNC();
    DO("vmov s0, r0");
    SET(control, NPRIV);
    DO("vmov s0, r0");
}

CASE(ns_needs_its_cpacr, "UsageFault_NS NOCP_NS") {
    NSACR = CP10_CP11;
    call_ns(ns_use, 0, 0);
}

CASE(ns_needs_nsacr, "UsageFault NOCP") {
    enable_fpu();
    NSACR = 0;
    call_ns(ns_use, 0, 0);
}

CASE(no_double_precision, "UsageFault UNDEFINSTR") {
    enable_fpu();
    DO(".inst.w 0xEE300B00"); // vadd.f64 d0, d0, d0
}

CASE(unaligned_vldr, "UsageFault UNALIGNED") {
    enable_fpu();
    DO("add r0, sp, #2; vldr s0, [r0]");
}

CASE(first_use_opens_a_context, "0 3c00000 c") {
    enable_fpu();
    FPDSCR = 0x03C00000;
    note(GET(control));
    uint32_t fpscr;
    __asm__ volatile("vmrs %0, fpscr" : "=r"(fpscr));
    note(fpscr);
    note(GET(control));
}

static void note_lazy_state(void) {
    note(TOKEN);
    note(FPCCR);
    note(REG(FPCAR));
    note_and_spoil();
    note(FPCCR & LSPACT);
    note(REG(FPCAR));
}

CASE(lazy_stacking, "ffffffe9 c00004fd 0 a b 0 a a ee") {
    SHPR(SVCALL) = 0x80;
    vectors[SVCALL] = note_lazy_state;
    use_fpu();
    DO("svc 0");
    spoil();
}

CASE(unused_reservation_is_dropped, "ffffffe8 0 a b") {
    non_secure_irq(20, 0, ns_note_token);
    use_fpu();
    pend(20);
    note(FPCCR & LSPACT);
    spoil();
}

static void interrupt_by_ns(uint32_t fpccr) {
    non_secure_irq(20, 0x80, ns_spoil);
    FPCCR = fpccr;
    use_fpu();
    pend(20);
    spoil();
}

CASE(ns_sees_registers_without_ts, "a b a ee") { interrupt_by_ns(FPCCR); }
CASE(ts_hides_registers_lazily, "0 0 a b") { interrupt_by_ns(FPCCR | TS); }
CASE(ts_hides_registers_at_once, "0 0 a b") { interrupt_by_ns((FPCCR | TS) & ~LSPEN); }

CASE(clronret_clears_after_a_handler, "0 0 0 ee") {
    enable_fpu();
    FPCCR |= CLRONRET;
    vectors[SVCALL] = spoil;
    DO("svc 0");
    spoil();
}

CASE(lspens_locks_lspen, "40000000 0") {
    enable_fpu();
    FPCCR |= LSPENS;
    ns_write((uint32_t)&FPCCR, 0);
    note(FPCCR & LSPEN);
    FPCCR &= ~LSPENS;
    ns_write((uint32_t)&FPCCR, 0);
    note(FPCCR & LSPEN);
}

static void call_guarded(Code function) {
    __asm__ volatile("vlstm %0" ::"r"(SCRATCH) : "memory");
    note(FPCCR & LSPACT);
    note(GET(control));
    call_ns(function, 0, 0);
    __asm__ volatile("vlldm %0" ::"r"(SCRATCH) : "memory");
    note(GET(control));
    spoil();
}

CASE(vlstm_saves_lazily, "1 8 0 0 c a b") {
    FPCCR |= TS;
    use_fpu();
    call_guarded(ns_spoil);
}

CASE(vlstm_saves_at_once, "0 8 0 0 c a b") {
    FPCCR = (FPCCR | TS) & ~LSPEN;
    use_fpu();
    call_guarded(ns_spoil);
}

CASE(vlstm_saves_nothing_if_unused, "1 8 feffffff c a b") {
    use_fpu();
    call_guarded(ns_note_token);
}

CASE(vlstm_without_a_context, "0") {
    enable_fpu();
    DO("movs r0, #1; vlstm r0; vlldm r0");
    note(FPCCR & LSPACT);
}

CASE(vlstm_twice, "SecureFault LSERR") {
    use_fpu();
    DO("mov r0, sp; vlstm r0; vlstm r0");
}

CASE(vlstm_unaligned, "UsageFault UNALIGNED") {
    use_fpu();
    __asm__ volatile("vlstm %0" ::"r"(SCRATCH + 4));
}

NON_SECURE_ASM(ns_vlstm, "vlstm r0; bx lr")
CASE(vlstm_from_ns, "UsageFault_NS UNDEFINSTR_NS") { call_ns(ns_vlstm, NS_SCRATCH, 0); }

static void redirect_and_use(void) {
    FPCAR = UNMAPPED;
    DO("vmov s0, r0");
}

CASE(lazy_bus_error, "BusFault BLSPERR") {
    secure_irq(20, 0x80, redirect_and_use);
    use_fpu();
    pend(20);
}

static void protect_and_use(void) {
    FPCAR = SCRATCH;
    mpu_region(true, 0, SCRATCH, 128, READ_ONLY);
    DO("vmov s0, r0");
}

CASE(lazy_mpu_error, "MemManage MLSPERR") {
    secure_irq(20, 0x80, protect_and_use);
    use_fpu();
    pend(20);
}

NON_SECURE static void ns_redirect_and_use(void) {
    FPCAR = SCRATCH;
    DO("vmov s0, r0");
}

NON_SECURE static void ns_use_and_pend(void) {
    DO("vmov s0, r0");
    pend(20);
}

CASE(ns_saves_lazily_into_secure_memory, "SecureFault LSPERR") {
    enable_fpu();
    non_secure_irq(20, 0x80, ns_redirect_and_use);
    call_ns(ns_use_and_pend, 0, 0);
}

NON_SECURE_ASM(ns_forge_ftype, "eor lr, #0x10; bx lr")

CASE(ns_forges_the_frame_type, "SecureFault INVIS") {
    non_secure_irq(20, 0x80, ns_forge_ftype);
    use_fpu();
    pend(20);
}

NON_SECURE static void ns_use_around_svc(void) {
    DO("movs r0, #0xA; vmov s0, r0; svc 0");
    note(SINGLE(0));
}

CASE(ns_code_keeps_its_context, "a 0 a") {
    ns_vectors[SVCALL] = ns_spoil;
    enable_fpu();
    call_ns(ns_use_around_svc, 0, 0);
}

CASE(fp_frame_passes_the_limit, "UsageFault STKOF") {
    secure_irq(20, 0x80, spoil);
    use_fpu();
    SET(psplim, PROCESS_STACK - 0x60);
    DO("cpsid i");
    pend(20);
    DO("movs r0, #14; msr control, r0; isb; cpsie i; isb; b .");
}
