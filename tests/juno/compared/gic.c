// The GIC's two groups, and what the Normal world sees of them.
#include "gic.h"

enum { SECURE = SPARE_ID, NORMAL, OTHER };

static void start(void) {
    gic_on();
    enable_interrupt(SECURE, GROUP0, 0x20);
    enable_interrupt(NORMAL, GROUP1, 0xA0);
    enable_interrupt(OTHER, GROUP1, 0x90);
}

static unsigned ours(uint32_t bits) { return bits >> SPARE_ID % 32 & 7; }

CASE(the_normal_world_cannot_touch_group0, "0 6 0 0 6 1 1 20 1 d 40") {
    start();
    pend(SECURE);
    go(NS_EL1);
    note(GICD_IGROUPR(SECURE));
    note(ours(GICD_ISENABLER(SECURE)));
    note(ours(GICD_ISPENDR(SECURE)));
    note(GICD_IPRIORITYR(SECURE));
    GICD_IGROUPR(SECURE) = ~0U;
    GICD_ICENABLER(SECURE) = ~0U;
    GICD_ICPENDR(SECURE) = ~0U;
    GICD_IPRIORITYR(SECURE) = 0xF0;
    GICD_CTLR = 0;
    GICC(CTLR) = 0;
    go(EL3);
    FOR(bits, GICD_IGROUPR(SECURE), GICD_ISENABLER(SECURE), GICD_ISPENDR(SECURE)) {
        note(ours(bits));
    }
    FOR(value, GICD_IPRIORITYR(SECURE), GICD_CTLR, GICC(CTLR), GET(isr_el1)) { note(value); }
}

CASE(the_normal_world_has_half_the_priorities, "40 80 90 0 40") {
    start();
    go(NS_EL1);
    note(GICD_IPRIORITYR(NORMAL));
    GICD_IPRIORITYR(NORMAL) = 0;
    GICC(PMR) = 0x20;
    go(S_EL1);
    note(GICD_IPRIORITYR(NORMAL));
    note(GICC(PMR));
    GICC(PMR) = 0x40;
    go(NS_EL1);
    GICC(PMR) = 0xF0;
    note(GICC(PMR));
    go(EL3);
    note(GICC(PMR));
}

CASE(each_world_acknowledges_its_own, "3fe 3fe 3ff 3ff 78 20 79 40 ff") {
    start();
    GICC(CTLR) = GROUP0 | GROUP1 | FIQ_EN;
    pend(NORMAL);
    note(GICC(HPPIR));
    note(GICC(IAR));
    pend(SECURE);
    go(NS_EL1);
    note(GICC(HPPIR));
    note(GICC(IAR));
    go(S_EL1);
    note(GICC(IAR));
    note(GICC(RPR));
    GICC(EOIR) = SECURE;
    go(NS_EL1);
    note(GICC(IAR));
    note(GICC(RPR));
    GICC(EOIR) = NORMAL;
    note(GICC(RPR));
}

CASE(group0_is_an_irq_unless_asked, "80 40 0") {
    start();
    pend(SECURE);
    FOR(control, GROUP0, GROUP0 | FIQ_EN, GROUP1) {
        GICC(CTLR) = control;
        SYNC();
        note(GET(isr_el1));
    }
}

CASE(priorities_order_and_preempt, "79 78 3ff 3 7a 90 a0 ff") {
    start();
    pend(NORMAL);
    note(GICC(IAR));
    pend(OTHER);
    pend(SECURE);
    FOR(value, GICC(IAR)) { note(value); }
    note(GICC(IAR));
    note(ours(GICD_ISACTIVER(SECURE)));
    GICC(EOIR) = SECURE;
    note(GICC(IAR));
    FOR(id, OTHER, NORMAL) {
        note(GICC(RPR));
        GICC(EOIR) = id;
    }
    note(GICC(RPR));
}

CASE(the_priority_mask, "0 80") {
    start();
    pend(NORMAL);
    FOR(mask, 0xA0, 0xA8) {
        GICC(PMR) = mask;
        SYNC();
        note(GET(isr_el1));
    }
}

CASE(deactivation_can_be_separate, "79 ff 2 0") {
    start();
    go(EL2);
    GICC(CTLR) = 1 | EOI_MODE;
    pend(NORMAL);
    note(GICC(IAR));
    GICC(EOIR) = NORMAL;
    note(GICC(RPR));
    note(ours(GICD_ISACTIVER(NORMAL)));
    GICC(DIR) = NORMAL;
    note(ours(GICD_ISACTIVER(NORMAL)));
}

CASE(software_interrupts, "fiq1(9) irq1(3)") {
    start();
    enable_interrupt(3, GROUP1, 0x80);
    enable_interrupt(9, GROUP0, 0);
    go(S_EL1 | PSR_I | PSR_F);
    GICD_SGIR = SGI_TO_SELF | 9;
    spin(50);
    go(NS_EL1 | PSR_I);
    GICD_SGIR = BIT(16) | 3;
    spin(50);
}
