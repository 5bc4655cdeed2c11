// Which exception runs, and when. Handlers note their number; Non-secure ones add 0x100.
#include "cases.h"

static void handler(void) { note(GET(ipsr)); }
NON_SECURE static void ns_handler(void) { note(0x100 + GET(ipsr)); }

static void pend_together(uint32_t irqs) {
    DO("cpsid i");
    ISPR = irqs;
    DO("cpsie i; isb");
}

CASE(order_is_priority_then_number, "26 24 25") {
    secure_irq(20, 0x80, handler);
    secure_irq(21, 0x80, handler);
    secure_irq(22, 0x40, handler);
    pend_together(7 << 20);
}

CASE(secure_goes_before_ns, "e 10e") {
    vectors[PENDSV] = handler;
    ns_vectors[PENDSV] = ns_handler;
    DO("cpsid i");
    NS(ICSR) = PENDSVSET;
    ICSR = PENDSVSET;
    DO("cpsie i; isb");
}

static void nest(void) {
    pend(21);
    note(0);
}

CASE(only_the_group_priority_preempts, "25 0 0 25") {
    secure_irq(20, 0x60, nest);
    secure_irq(21, 0x40, handler);
    pend(20);
    AIRCR = VECTKEY | 0x500;
    pend(20);
}

CASE(pris_halves_ns_priorities, "125 24 24 125 125 24 0") {
    secure_irq(20, 0x70, handler);
    non_secure_irq(21, 0, ns_handler);
    pend_together(3 << 20);
    AIRCR = VECTKEY | PRIS;
    pend_together(3 << 20);
    IPR(20) = 0x90;
    pend_together(3 << 20);
    note(IPR(21));
}

static void prepare_two_under_pris(void) {
    AIRCR = VECTKEY | PRIS;
    secure_irq(20, 0x70, handler);
    secure_irq(21, 0x80, handler);
}

CASE(primask_ns_under_pris, "24 0 25") {
    prepare_two_under_pris();
    SET(primask_ns, 1);
    pend_together(3 << 20);
    note(0);
    SET(primask_ns, 0);
}

CASE(faultmask_ns_under_pris, "24 0 25") {
    prepare_two_under_pris();
    SET(faultmask_ns, 1);
    pend_together(3 << 20);
    note(0);
    SET(faultmask_ns, 0);
}

CASE(basepri_ns_under_pris, "24 0 25") {
    prepare_two_under_pris();
    IPR(20) = 0x90;
    IPR(21) = 0xA0;
    SET(basepri_ns, 0x40);
    pend_together(3 << 20);
    note(0);
    SET(basepri_ns, 0);
}

CASE(primask_ns_without_pris, "0 24") {
    secure_irq(20, 0, handler);
    SET(primask_ns, 1);
    pend(20);
    note(0);
    SET(primask_ns, 0);
}

CASE(faultmask_ns_blocks_the_ns_hard_fault, "0 103") {
    AIRCR = VECTKEY | BFHFNMINS;
    ns_vectors[HARD_FAULT] = ns_handler;
    SET(faultmask_ns, 1);
    NS(SHCSR) |= BIT(21);
    SYNC();
    note(0);
    SET(faultmask_ns, 0);
}

CASE(secure_faultmask_blocks_the_ns_nmi, "0 102") {
    AIRCR = VECTKEY | BFHFNMINS;
    ns_vectors[NMI] = ns_handler;
    DO("cpsid f");
    ICSR = BIT(31);
    SYNC();
    note(0);
    DO("cpsie f; isb");
}

static void try_faultmask(void) {
    DO("cpsid f");
    note(GET(faultmask));
}

CASE(nmi_cannot_set_faultmask, "0") {
    vectors[NMI] = try_faultmask;
    ICSR = BIT(31);
    SYNC();
}

static void note_state(void) {
    note(ICSR);
    note(IABR);
}

CASE(icsr_describes_nesting, "825 200000 25 300000 0") {
    secure_irq(20, 0x80, nest);
    secure_irq(21, 0x40, note_state);
    pend(21);
    pend(20);
}

__attribute__((used)) static void pend_secure_twin(void) {
    ICSR = PENDSVSET;
    SYNC();
}

GATEWAY_ASM(gateway, "sg; push {r4, lr}; bl pend_secure_twin; pop {r4, lr}; bxns lr")
NON_SECURE_ASM(ns_call_gateway, "push {r4, lr}; ldr r0, =gateway; blx r0; pop {r4, pc}")

static void note_rettobase(void) { note(ICSR & RETTOBASE); }

CASE(icsr_counts_both_banks, "0") {
    SHPR_NS(PENDSV) = 0x80;
    vectors[PENDSV] = note_rettobase;
    ns_vectors[PENDSV] = ns_call_gateway;
    NS(ICSR) = PENDSVSET;
    SYNC();
}

CASE(icsr_names_what_is_pending, "424000 424000") {
    DO("cpsid i");
    secure_irq(20, 0, handler);
    pend(20);
    note(ICSR & ~RETTOBASE);
    note(ns_read((uint32_t)&ICSR) & ~RETTOBASE);
}

CASE(a_pend_can_be_withdrawn, "100000 0") {
    pend(20);
    note(ISPR);
    ICPR = BIT(20);
    secure_irq(20, 0, handler);
    note(ISPR);
}

CASE(wfi_wakes_under_primask, "0 f") {
    vectors[SYSTICK] = handler;
    DO("cpsid i");
    SYST_RVR = 5000;
    SYST_CSR = 7;
    DO("wfi");
    SYST_CSR = 4;
    note(0);
    DO("cpsie i; isb");
}

static void clear_timer_the_third_time(void) {
    TIMER0_CTRL = 8;
    note(TIMER0_INTCLEAR);
    if (note_count == 3) {
        TIMER0_INTCLEAR = 1;
        SYNC();
    }
}

CASE(a_level_interrupt_returns_until_cleared, "1 1 1") {
    secure_irq(TIMER0_IRQ, 0, clear_timer_the_third_time);
    TIMER0_RELOAD = 5000;
    TIMER0_CTRL = 9;
    while (note_count == 0) {
    }
}
