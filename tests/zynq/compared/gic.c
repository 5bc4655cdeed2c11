// The GIC, as the cores see it from each world.
#include "cases.h"

enum { BOTH_GROUPS = ENABLE_S | ENABLE_NS, SECURE_ID = 40, NON_SECURE_ID = 41 };

static void one_of_each(uint32_t control) {
    gic_on(control);
    enable_interrupt(SECURE_ID, true, 0x40);
    enable_interrupt(NON_SECURE_ID, false, 0xA0);
}

static void take_interrupts(void) {
    DO("cpsie if; isb");
    spin(50);
    DO("cpsid i");
}

static void note_and_end(void) {
    const uint32_t id = ICCIAR;
    note(id);
    if (id % 1024 < 1020) {
        ICCEOIR = id;
    }
}

CASE(secure_interrupts_are_irqs_by_default, "irq(28)") {
    one_of_each(BOTH_GROUPS);
    pend(SECURE_ID);
    take_interrupts();
}

CASE(fiq_en_concerns_only_secure_interrupts, "fiq(28) irq(29)") {
    one_of_each(BOTH_GROUPS | FIQ_EN | ACK_CTL);
    pend(SECURE_ID);
    take_interrupts();
    pend(NON_SECURE_ID);
    take_interrupts();
}

CASE(ack_ctl, "3fe 3fe 29 29 3ff") {
    one_of_each(BOTH_GROUPS);
    pend(NON_SECURE_ID);
    note(ICCHPIR);
    note_and_end();
    ICCICR = BOTH_GROUPS | ACK_CTL;
    note(ICCHPIR);
    note_and_end();
    note_and_end();
}

CASE(non_secure_code_cannot_acknowledge_a_secure_interrupt, "3ff 3ff 28 29") {
    one_of_each(BOTH_GROUPS);
    pend(SECURE_ID);
    pend(NON_SECURE_ID);
    non_secure();
    note(ICCHPIR);
    note_and_end();
    secure();
    note_and_end();
    non_secure();
    note_and_end();
}

CASE(non_secure_code_cannot_end_a_secure_interrupt, "28 40 100 ff 0") {
    one_of_each(BOTH_GROUPS);
    pend(SECURE_ID);
    note(ICCIAR);
    non_secure();
    ICCEOIR = SECURE_ID;
    secure();
    note(ICCRPR);
    note(ICDABR(SECURE_ID));
    ICCEOIR = SECURE_ID;
    note(ICCRPR);
    note(ICDABR(SECURE_ID));
}

static void note_signal(unsigned id) {
    pend(id);
    note(GET(ISR));
    ICDICPR(id) = BIT(id % 32);
}

CASE(each_group_has_its_enables, "80 0 0 80 80 0 0 80") {
    one_of_each(BOTH_GROUPS);
    for (unsigned n = 0; n < 4; ++n) {
        ICDDCR = n < 2 ? n + 1 : BOTH_GROUPS;
        ICCICR = n < 2 ? BOTH_GROUPS : n - 1;
        note_signal(SECURE_ID);
        note_signal(NON_SECURE_ID);
    }
}

CASE(non_secure_views_of_the_controls, "0 0 1 1 3 1f 1 1d") {
    ICDDCR = ENABLE_S;
    ICCICR = ENABLE_S | ACK_CTL | FIQ_EN | SBPR;
    non_secure();
    note(ICDDCR);
    note(ICCICR);
    ICDDCR = ICCICR = 0x1F;
    note(ICDDCR);
    note(ICCICR);
    for (unsigned n = 0; n < 2; ++n) {
        secure();
        note(ICDDCR);
        note(ICCICR);
        non_secure();
        ICDDCR = ICCICR = 0;
    }
}

CASE(groups_are_secure, "0 200 ffffffff ffffffff") {
    one_of_each(BOTH_GROUPS);
    non_secure();
    note(ICDISR(32));
    ICDISR(32) = ~0U;
    secure();
    note(ICDISR(32));
    ICDISR(0) = ICDISR(64) = ~0U;
    note(ICDISR(0) | 0x7FF0000); // ids 16 to 26 need not exist
    note(ICDISR(64));
}

CASE(secure_state_is_hidden, "200 200 0 300 300 40") {
    one_of_each(BOTH_GROUPS);
    pend(SECURE_ID);
    pend(NON_SECURE_ID);
    non_secure();
    note(ICDISER(32));
    note(ICDISPR(32));
    note(ICDIPR(SECURE_ID));
    secure();
    note(ICDISER(32));
    note(ICDISPR(32));
    note(ICDIPR(SECURE_ID));
}

CASE(secure_state_cannot_be_changed, "100 100 40 0 200 200") {
    one_of_each(BOTH_GROUPS);
    pend(SECURE_ID);
    non_secure();
    ICDICER(32) = ICDICPR(32) = ~0U;
    ICDIPR(SECURE_ID) = 0xF0;
    ICDICFR(SECURE_ID) = 2 << 16;
    secure();
    note(ICDISER(32));
    note(ICDISPR(32));
    note(ICDIPR(SECURE_ID));
    note(ICDICFR(SECURE_ID) & 2 << 16);
    ICDICER(32) = ICDICPR(32) = ~0U;
    non_secure();
    ICDISER(32) = ICDISPR(32) = ~0U;
    secure();
    note(ICDISER(32));
    note(ICDISPR(32));
}

CASE(five_bits_of_priority, "f8 f8") {
    ICDIPR(SECURE_ID) = 0xFF;
    ICCPMR = 0xFF;
    note(ICDIPR(SECURE_ID));
    note(ICCPMR);
}

CASE(non_secure_priorities_are_the_lower_half, "40 0 80 f0 f8") {
    one_of_each(BOTH_GROUPS);
    non_secure();
    note(ICDIPR(NON_SECURE_ID));
    for (unsigned priority = 0; priority <= 0xFF; priority += 0xFF) {
        non_secure();
        ICDIPR(NON_SECURE_ID) = priority;
        note(ICDIPR(NON_SECURE_ID));
        secure();
        note(ICDIPR(NON_SECURE_ID));
    }
}

CASE(non_secure_view_of_the_mask, "0 70 20 0 80") {
    for (unsigned mask = 0x70; mask <= 0x90; mask += 0x20) {
        ICCPMR = mask;
        non_secure();
        note(ICCPMR);
        ICCPMR = 0;
        if (mask > 0x80) {
            note(ICCPMR);
        }
        secure();
        note(ICCPMR);
    }
}

CASE(non_secure_view_of_the_running_priority, "40 0") {
    one_of_each(BOTH_GROUPS | ACK_CTL);
    for (unsigned id = NON_SECURE_ID; id >= SECURE_ID; --id) {
        pend(id);
        (void)ICCIAR;
        non_secure();
        note(ICCRPR);
        secure();
    }
}

CASE(binary_points_are_banked, "6 4 6 7") {
    ICCBPR = 4;
    ICCABPR = 6;
    non_secure();
    note(ICCBPR);
    secure();
    note(ICCBPR);
    note(ICCABPR);
    non_secure();
    ICCBPR = 7;
    secure();
    note(ICCABPR);
}

CASE(the_mask_lets_only_more_urgent_ones_pass, "0 80") {
    one_of_each(BOTH_GROUPS);
    ICCPMR = 0x40;
    note_signal(SECURE_ID);
    ICCPMR = 0x48;
    note_signal(SECURE_ID);
}

CASE(order_by_priority_and_then_by_id, "irq(5f) irq(21) irq(40) irq(20)") {
    gic_on(ENABLE_S);
    const uint8_t interrupts[][2] = {{32, 0x30}, {64, 0x20}, {33, 0x20}, {95, 0x18}};
    EACH(interrupt, interrupts) {
        enable_interrupt((*interrupt)[0], true, (*interrupt)[1]);
        pend((*interrupt)[0]);
    }
    take_interrupts();
}

// Whether an interrupt is signalled while one of priority B0 is active.
static void note_preemption(bool is_secure, unsigned priority) {
    enable_interrupt(50, is_secure, 0xB0);
    enable_interrupt(51, is_secure, priority);
    pend(50);
    const uint32_t id = ICCIAR;
    note_signal(51);
    ICCEOIR = id;
}

CASE(preemption_goes_by_the_group_priority, "0 80 0 80") {
    gic_on(ENABLE_S);
    ICCBPR = 2;
    note_preemption(true, 0xB0);
    note_preemption(true, 0xA8);
    ICCBPR = 5;
    note_preemption(true, 0x80);
    note_preemption(true, 0x78);
}

CASE(sbpr_chooses_the_non_secure_binary_point, "80 0") {
    gic_on(BOTH_GROUPS | ACK_CTL);
    ICCBPR = 5;
    ICCABPR = 3;
    note_preemption(false, 0x90);
    ICCICR |= SBPR;
    note_preemption(false, 0x90);
}

CASE(running_priorities_nest, "ff 29 a0 28 40 300 a0 ff") {
    one_of_each(BOTH_GROUPS | ACK_CTL);
    note(ICCRPR);
    for (unsigned id = NON_SECURE_ID; id >= SECURE_ID; --id) {
        pend(id);
        note(ICCIAR);
        note(ICCRPR);
    }
    note(ICDABR(32));
    for (unsigned id = SECURE_ID; id <= NON_SECURE_ID; ++id) {
        ICCEOIR = id;
        note(ICCRPR);
    }
}

CASE(an_active_interrupt_can_pend_again, "28 3ff 28") {
    one_of_each(BOTH_GROUPS);
    pend(SECURE_ID);
    note(ICCIAR);
    pend(SECURE_ID);
    note(ICCIAR);
    ICCEOIR = SECURE_ID;
    note_and_end();
}

CASE(a_masked_interrupt_ends_wfi, "80 irq(1d)") {
    gic_on(ENABLE_S);
    enable_interrupt(TIMER_ID, true, 0);
    TIMER_LOAD = 5000;
    TIMER_CONTROL = TIMER_RUNS | TIMER_INTERRUPTS;
    DO("dsb; wfi");
    note(GET(ISR));
    take_interrupts();
}
