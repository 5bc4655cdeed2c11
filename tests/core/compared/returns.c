// Exception frames, EXC_RETURN, and what a Non-secure handler can see or forge.
#include "cases.h"

// Handlers that note their EXC_RETURN.
static void note_token(void) { note((uint32_t)__builtin_return_address(0)); }
NON_SECURE static void ns_note_token(void) { note((uint32_t)__builtin_return_address(0)); }
NON_SECURE static void ns_pend_20(void) { pend(20); }

CASE(tokens_of_a_secure_handler, "fffffff9 fffffffd") {
    secure_irq(20, 0, note_token);
    pend(20);
    SET(control, SPSEL);
    pend(20);
    finish();
}

CASE(tokens_of_an_ns_handler, "fffffff8 ffffffb8 ffffffbc fffffffc") {
    non_secure_irq(20, 0, ns_note_token);
    pend(20);
    call_ns(ns_pend_20, 0, 0);
    SET(control_ns, SPSEL);
    call_ns(ns_pend_20, 0, 0);
    pend(20);
}

// Takes IRQ 20 with 0x10 + n in each register, and notes them afterwards.
SECURE_ASM(interrupt_known_registers, "push {r4-r11, r12, lr}; cpsid i\n"
                                      "ldr r0, =0xE000E200; ldr r1, =1 << 20; str r1, [r0]\n"
                                      "ldr r0, =0xF8000000; msr apsr_nzcvq, r0\n"
                                      ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12\n"
                                      "mov r\\n, #0x10 + \\n\n"
                                      ".endr\n"
                                      "cpsie i; isb; push {r0-r12, lr}\n"
                                      "mov r0, sp; bl note_registers\n"
                                      "add sp, #56; pop {r4-r11, r12, pc}")

__attribute__((used)) static void note_registers(const uint32_t* r) {
    for (unsigned n = 0; n <= 12; ++n) {
        note(r[n]);
    }
}

NON_SECURE static void ns_note_leaks(const uint32_t* r) {
    uint32_t leaked = 0;
    for (unsigned n = 0; n <= 13; ++n) {
        leaked |= r[n];
    }
    note(leaked);
}

NON_SECURE_ASM(ns_spy, "push {r0-r12}; mrs r0, apsr; push {r0}; mov r0, sp; mov r4, lr\n"
                       "bl ns_note_leaks; add sp, #56; bx r4")

CASE(ns_handler_sees_and_spoils_no_register, "0 10 11 12 13 14 15 16 17 18 19 1a 1b 1c") {
    non_secure_irq(20, 0, ns_spy);
    interrupt_known_registers();
}

static void pend_21(void) { pend(21); }

CASE(tail_chain_to_ns_hides_registers, "0 10 11 12 13 14 15 16 17 18 19 1a 1b 1c") {
    secure_irq(20, 0, pend_21);
    non_secure_irq(21, 0x80, ns_spy);
    interrupt_known_registers();
}

GATEWAY_ASM(read_secure_stack, "sg; ldr r0, [sp, r0]; bxns lr")

NON_SECURE static void ns_note_secure_frame(void) {
    uint32_t (*volatile read)(uint32_t) = (uint32_t (*)(uint32_t))(uint32_t)read_secure_stack;
    note(read(0));
    note(read(8));
    note(read(0x24));
    note(read(0x28));
    note(read(0x44) & ~BIT(9));
}

CASE(frame_of_secure_code, "fefa125b 14 1b 10 f9000000 10 11 12 13 14 15 16 17 18 19 1a 1b 1c") {
    non_secure_irq(20, 0, ns_note_secure_frame);
    interrupt_known_registers();
}

static void note_token_and_pend_22(void) {
    note((uint32_t)__builtin_return_address(0));
    pend(22);
}

CASE(chain_through_both_worlds, "0 ffffffd9 fffffff8 10 11 12 13 14 15 16 17 18 19 1a 1b 1c") {
    non_secure_irq(20, 0, ns_spy);
    secure_irq(21, 0x40, note_token_and_pend_22);
    non_secure_irq(22, 0x80, ns_note_token);
    DO("cpsid i");
    pend(21);
    interrupt_known_registers();
}

SECURE_ASM(svc_on_odd_stack, "push {lr}; svc 0; mov r0, sp; pop {pc}")
SECURE_ASM(note_padding, "ldr r0, [sp, #28]; and r0, #0x200; mov r1, sp; and r1, #7; b note_two")

__attribute__((used)) static void note_two(uint32_t first, uint32_t second) {
    note(first);
    note(second);
}

CASE(frames_are_aligned, "200 0 4") {
    vectors[SVCALL] = note_padding;
    note(call(svc_on_odd_stack, 0, 0) & 7);
}

SHARED static volatile uint32_t flipped;

#define RETURN_FLIPPED "ldr r0, =flipped; ldr r0, [r0]; eor lr, r0; bx lr"
SECURE_ASM(forger, RETURN_FLIPPED)
NON_SECURE_ASM(ns_forger, RETURN_FLIPPED)

enum { ES = 1, RESERVED = 2, MODE = 8, DCRS = 0x20, S = 0x40 };

static void forge_over_secure(uint32_t bits) {
    flipped = bits;
    non_secure_irq(20, 0x80, ns_forger);
    pend(20);
}

static void forge_over_ns(uint32_t bits) {
    flipped = bits;
    non_secure_irq(20, 0x80, ns_forger);
    call_ns(ns_pend_20, 0, 0);
}

static void forge_in_secure(uint32_t bits) {
    flipped = bits;
    secure_irq(20, 0x80, forger);
    pend(20);
}

CASE(ns_claims_to_be_secure, "SecureFault INVER") { forge_over_secure(ES); }
CASE(ns_clears_dcrs, "SecureFault INVER") { forge_over_secure(DCRS); }
CASE(ns_invents_a_secure_frame, "SecureFault INVIS") { forge_over_ns(S); }
CASE(ns_sets_the_reserved_bit, "UsageFault_NS INVPC_NS") { forge_over_ns(RESERVED); }
CASE(ns_changes_the_mode, "UsageFault_NS INVPC_NS") { forge_over_ns(MODE); }
CASE(ns_changes_the_secure_mode, "UsageFault INVPC") { forge_over_secure(MODE); }
CASE(secure_claims_to_be_ns, "UsageFault INVPC") { forge_in_secure(ES); }
CASE(secure_sets_the_reserved_bit, "UsageFault INVPC") { forge_in_secure(RESERVED); }
CASE(secure_changes_the_mode, "UsageFault INVPC") { forge_in_secure(MODE); }
CASE(secure_clears_dcrs, "SecureFault INVIS") { forge_in_secure(DCRS); }

GATEWAY_ASM(spoil_signature, "sg; ldr r0, [sp]; eor r0, #1; str r0, [sp]; bxns lr")
NON_SECURE_ASM(ns_spoiler, "push {r4, lr}; ldr r0, =spoil_signature; blx r0; pop {r4, pc}")

CASE(wrong_signature, "SecureFault INVIS") {
    non_secure_irq(20, 0, ns_spoiler);
    pend(20);
}

static void deactivate_svcall(void) { SHCSR &= ~BIT(7); }

CASE(return_from_an_inactive_exception, "UsageFault INVPC") {
    vectors[SVCALL] = deactivate_svcall;
    DO("svc 0");
}

CASE(exc_return_in_thread_mode, "MemManage IACCVIOL") { DO("ldr r0, =0xFFFFFFF9; bx r0"); }

SECURE_ASM(clear_thumb_bit, "ldr r0, [sp, #28]; bic r0, #1 << 24; str r0, [sp, #28]; bx lr")

CASE(return_without_the_thumb_bit, "UsageFault INVSTATE") {
    vectors[SVCALL] = clear_thumb_bit;
    DO("svc 0");
}

SECURE_ASM(set_faultmask, "cpsid f; bx lr")
SECURE_ASM(nothing, "bx lr")

CASE(return_clears_its_own_faultmask, "0 1") {
    vectors[SVCALL] = set_faultmask;
    AIRCR = VECTKEY | PRIS;
    SET(faultmask_ns, 1);
    DO("svc 0");
    note(GET(faultmask));
    note(GET(faultmask_ns));
}

CASE(nmi_leaves_faultmask, "1") {
    vectors[NMI] = nothing;
    DO("cpsid f");
    ICSR = BIT(31);
    SYNC();
    note(GET(faultmask));
}

SECURE_ASM(exclusive_pair, "ldrex r2, [r0]; cbz r1, 1f; svc 0; 1: strex r1, r2, [r0]\n"
                           "mov r0, r1; bx lr")

CASE(an_exception_clears_the_monitor, "0 1") {
    vectors[SVCALL] = nothing;
    note(call(exclusive_pair, SCRATCH, false));
    note(call(exclusive_pair, SCRATCH, true));
}

SECURE_ASM(svc_in_it_block, "movs r0, #0; itete eq; svceq 0; addne r0, #1; addeq r0, #2\n"
                            "addne r0, #4; bx lr")

CASE(an_it_block_resumes, "2") {
    vectors[SVCALL] = nothing;
    note(call(svc_in_it_block, 0, 0));
}
