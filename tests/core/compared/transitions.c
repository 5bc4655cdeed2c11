// Calls between the worlds, and what each world has for itself.
#include "cases.h"

GATEWAY_ASM(gateway, "sg; mov r0, lr; bxns lr")
GATEWAY_ASM(no_gateway, "nop; bxns lr")
GATEWAY_ASM(half_a_gateway, ".short 0xE97F, 0xBF00; bxns lr")
SECURE_ASM(stray_sg, "sg; mov r0, lr; bx lr")
NON_SECURE_ASM(ns_call, "push {r4, lr}; blx r0; pop {r4, pc}")
NON_SECURE_ASM(ns_link, "mov r0, lr; bx lr")
NON_SECURE_ASM(ns_ipsr, "mrs r0, ipsr; bx lr")
NON_SECURE_ASM(ns_sg, "sg; mov r0, lr; bx lr")

CASE(sg_clears_the_low_bit_of_lr, "0") { note(call_ns(ns_call, (uint32_t)gateway, 0) & 1); }
CASE(sg_from_secure_leaves_lr, "1") { note(call(gateway, 0, 0) & 1); }
CASE(sg_in_ns_memory_does_nothing, "feffffff") { note(call_ns(ns_sg, 0, 0)); }
CASE(entry_without_sg, "SecureFault INVEP") { ns_jump((uint32_t)no_gateway); }
CASE(entry_at_half_an_sg, "SecureFault INVEP") { ns_jump((uint32_t)half_a_gateway); }
CASE(entry_past_the_sg, "SecureFault INVEP") { ns_jump((uint32_t)gateway + 4); }
CASE(entry_at_an_sg_that_is_not_callable, "SecureFault INVEP") { ns_jump((uint32_t)stray_sg); }

CASE(a_gateway_needs_nsccfg, "SecureFault INVEP") {
    NSCCFG = 0;
    ns_jump((uint32_t)gateway);
}

CASE(a_gateway_obeys_the_secure_mpu, "MemManage IACCVIOL") {
    mpu_region(true, 0, (uint32_t)gateway & ~511U, 512, XN);
    ns_jump((uint32_t)gateway);
}

CASE(plain_branch_to_ns, "SecureFault INVTRAN") { call(ns_link, 0, 0); }

CASE(plain_branch_to_ns_that_just_ran, "feffffff SecureFault INVTRAN") {
    note(call_ns(ns_link, 0, 0));
    call(ns_link, 0, 0);
}

CASE(bxns_to_secure_memory, "SecureFault INVEP") { call_ns(stray_sg, 0, 0); }

SECURE_ASM(blxns_odd, "push {r4, lr}; ldr r0, =stray_sg; blxns r0; pop {r4, pc}")
CASE(blxns_to_an_odd_address_stays_secure, "10") { note(call(blxns_odd, 0, 0) >> 24); }

NON_SECURE_ASM(ns_bxns, "bxns lr")
NON_SECURE_ASM(ns_blxns, "blxns r0")
CASE(bxns_from_ns, "UsageFault_NS UNDEFINSTR_NS") { call_ns(ns_bxns, 0, 0); }
CASE(blxns_from_ns, "UsageFault_NS UNDEFINSTR_NS") { call_ns(ns_blxns, 0, 0); }

NON_SECURE_ASM(ns_sum, "adds r0, r1; bx lr")
NON_SECURE_ASM(ns_return_even, "movs r0, #7; ldr r1, =0xFEFFFFFE; bx r1")
NON_SECURE_ASM(ns_return_by_load, "push {lr}; movs r0, #8; ldr pc, [sp], #4")

CASE(ways_to_return_from_blxns, "5 7 8") {
    note(call_ns(ns_sum, 2, 3));
    note(call_ns(ns_return_even, 0, 0));
    note(call_ns(ns_return_by_load, 0, 0));
}

static void call_from_handler(void) {
    note(call_ns(ns_ipsr, 0, 0));
    note(GET(ipsr));
}

CASE(blxns_hides_the_handler, "1 b") {
    vectors[SVCALL] = call_from_handler;
    DO("svc 0");
}

CASE(function_return_from_an_ns_handler, "UsageFault_NS INVPC_NS") {
    NS(SHCSR) |= BIT(18);
    non_secure_irq(20, 0x80, ns_return_even);
    pend(20);
}

GATEWAY_ASM(forge_saved_ipsr, "sg; movs r0, #11; str r0, [sp, #4]; bxns lr")
CASE(function_return_to_the_wrong_mode, "UsageFault_NS INVPC_NS") {
    call_ns(ns_call, (uint32_t)forge_saved_ipsr, 0);
}

CASE(blxns_checks_the_stack_limit, "UsageFault STKOF") {
    SET(psplim, PROCESS_STACK - 40); // call_ns saves ten registers first
    SET(control, SPSEL);
    call_ns(ns_link, 0, 0);
    finish();
}

NON_SECURE static void note_specials(void) {
    note(GET(primask));
    note(GET(basepri));
    note(GET(faultmask));
    note(GET(control));
    note((GET(psp) + 0xFF) & ~0xFFU); // less what this function has pushed
    note(GET(psplim));
}

CASE(special_registers_are_banked, "0 0 0 0 2000f000 0 1 40 1 2 2000f000 2000e800") {
    SET(primask, 1);
    SET(basepri, 0x20);
    SET(psplim, 0x30000000);
    call_ns(note_specials, 0, 0);
    SET(primask, 0);
    SET(primask_ns, 1);
    SET(basepri_ns, 0x40);
    SET(faultmask_ns, 1);
    SET(control_ns, SPSEL);
    SET(psplim_ns, 0x2000E807);
    call_ns(note_specials, 0, 0);
}

NON_SECURE_ASM(ns_use_aliases, "msr basepri_ns, r0; mrs r0, msp_ns; bx lr")
CASE(ns_has_no_aliases, "0 0") {
    note(call_ns(ns_use_aliases, 0x40, 0));
    note(GET(basepri_ns));
}

CASE(sp_ns_follows_spsel, "2000e000 2000f000 2000ef00") {
    note(GET(sp_ns));
    SET(control_ns, SPSEL);
    note(GET(sp_ns));
    SET(sp_ns, 0x2000EF00);
    note(GET(psp_ns));
}

CASE(sp_ns_checks_the_limit, "UsageFault STKOF") {
    SET(msplim_ns, NS_MAIN_STACK - 32);
    SET(sp_ns, NS_MAIN_STACK - 40);
}

CASE(unprivileged_code_has_no_masks, "0 1 0 UsageFault UNDEFINSTR") {
    SET(control, NPRIV);
    SET(control, 0);
    DO("cpsid if");
    note(GET(primask));
    note(GET(control));
    note(GET(msp));
    DO("udf 0");
}

CASE(basepri_max_only_tightens, "80 80 40 40") {
    const uint8_t values[] = {0x80, 0xC0, 0x40, 0};
    for (unsigned n = 0; n < sizeof values; ++n) {
        SET(basepri_max, values[n]);
        note(GET(basepri));
    }
}

CASE(system_registers_are_banked, "211 209 fa050300 fa050500 40 80 0") {
    CCR |= DIV_0_TRP;
    ns_write((uint32_t)&CCR, UNALIGN_TRP | BFHFNMIGN);
    note(CCR);
    note(NS(CCR));
    AIRCR = VECTKEY | 0x300;
    NS(AIRCR) = VECTKEY | 0x500;
    note(AIRCR);
    note(ns_read((uint32_t)&AIRCR));
    SHPR(PENDSV) = 0x40;
    SHPR_NS(PENDSV) = 0x80;
    note(SHPR(PENDSV));
    note(SHPR_NS(PENDSV));
    note(ns_read((uint32_t)&NS(VTOR)));
}

CASE(systick_has_an_ns_alias, "0") {
    SYST_RVR = 99;
    note(NS(SYST_RVR));
}

CASE(ns_cannot_change_the_secure_bits_of_aircr, "fa050000 fa056008 fa052000") {
    ns_write((uint32_t)&AIRCR, VECTKEY | PRIS | BFHFNMINS | SYSRESETREQS);
    note(AIRCR);
    AIRCR = VECTKEY | PRIS | BFHFNMINS | SYSRESETREQS;
    ns_write((uint32_t)&AIRCR, VECTKEY);
    note(AIRCR);
    note(ns_read((uint32_t)&AIRCR));
}

CASE(ns_sees_only_its_interrupts, "200000 200000 300000 0 200000 8040 8000") {
    DO("cpsid i");
    secure_irq(20, 0x40, finish);
    non_secure_irq(21, 0x40, finish);
    ns_write((uint32_t)&ISPR, ~0U);
    note(ISPR);
    note(ns_read((uint32_t)&ISER));
    ns_write((uint32_t)&ICER, BIT(20));
    note(ISER);
    ns_write((uint32_t)&ITNS, ~0U);
    note(ns_read((uint32_t)&ITNS));
    note(ITNS);
    ns_write((uint32_t)&IPR(20), 0x8080);
    note(REG(&IPR(20)));
    note(ns_read((uint32_t)&IPR(20)));
}

CASE(ns_cannot_trigger_a_secure_interrupt, "0") {
    ns_write((uint32_t)&STIR, 20);
    note(ISPR);
}

// The last halfword of Non-secure memory is followed by Secure memory.
CASE(running_off_the_end_of_ns_memory, "SecureFault INVEP") {
    REG(SCRATCH_NS_ALIAS - 4) = 0xBF00BF00;
    ns_jump(SCRATCH_NS_ALIAS - 3);
}

CASE(an_instruction_straddles_the_border, "SecureFault INVEP") {
    REG(SCRATCH_NS_ALIAS - 4) = 0xF04FBF00;
    ns_jump(SCRATCH_NS_ALIAS - 3);
}
