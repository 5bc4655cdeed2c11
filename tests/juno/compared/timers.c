// The four generic timers of a core. The boards' counters differ in speed, so no case depends on
// it.
#include "gic.h"

#define RINGS(timer, level)                                                                        \
    do {                                                                                           \
        const uint64_t before = GET(cntpct_el0);                                                   \
        SET(timer##_tval_##level, 3000);                                                           \
        SET(timer##_ctl_##level, TIMER_ON);                                                        \
        note(GET(timer##_ctl_##level));                                                            \
        DO("wfi");                                                                                 \
        note(GET(cntpct_el0) - before >= 3000);                                                    \
        note(GET(timer##_ctl_##level));                                                            \
        DO("msr daifclr, #3; isb; msr daifset, #3");                                               \
    } while (0)

CASE(each_timer_has_its_interrupt, "1 1 5 irq3(1e) 1 1 5 irq3(1b) 1 1 5 irq3(1a) 1 1 5 fiq3(1d)") {
    gic_on();
    FOR(id, TIMER_ID, VIRTUAL_TIMER_ID, HYP_TIMER_ID) { enable_interrupt(id, GROUP1, 0x80); }
    enable_interrupt(SECURE_TIMER_ID, GROUP0, 0);
    RAISE(scr_el3, SCR_IRQ | SCR_FIQ);
    SET(cntvoff_el2, 0x123456789);
    RINGS(cntp, el0);
    RINGS(cntv, el0);
    RINGS(cnthp, el2);
    RINGS(cntps, el1);
}

CASE(the_virtual_count_is_offset, "100 0 100 0 100 0 100 0 100") {
    SET(cntvoff_el2, -BIT(40));
    FOR(place, EL3, S_EL1, EL2, NS_EL1) {
        go(place);
        note(GET(cntvct_el0) >> 32);
        note(GET(cntpct_el0) >> 32);
    }
    SET(cntv_tval_el0, 0);
    note(GET(cntv_cval_el0) >> 32);
}

CASE(a_new_offset_moves_the_virtual_deadline, "1 5 1") {
    SET(cntv_cval_el0, BIT(40));
    SET(cntv_ctl_el0, TIMER_ON);
    FOR(offset, 0, -BIT(40), 0) {
        SET(cntvoff_el2, offset);
        note(GET(cntv_ctl_el0));
    }
}

CASE(the_timer_value_is_signed, "1 7fff 7fff 5 ffff 0") {
    SET(cntp_ctl_el0, TIMER_ON);
    SET(cntp_tval_el0, 0x7FFFFFFF);
    note(GET(cntp_ctl_el0));
    note(GET(cntp_tval_el0) >> 16);
    note((GET(cntp_cval_el0) - GET(cntpct_el0)) >> 16);
    spin(1000);
    SET(cntp_tval_el0, 0xFFFFFFF0);
    note(GET(cntp_ctl_el0));
    note(GET(cntp_tval_el0) >> 16);
    note(GET(cntp_cval_el0) >> 32);
}

CASE(the_comparison_is_unsigned, "5 1 1 1 5") {
    SET(cntp_ctl_el0, TIMER_ON);
    FOR(deadline, 0, BIT(62), BIT(63) + 5, ~0UL, 1) {
        SET(cntp_cval_el0, deadline);
        note(GET(cntp_ctl_el0));
    }
}

CASE(the_line_follows_the_condition, "1 0 1 0 1 0") {
    gic_on();
    enable_interrupt(TIMER_ID, GROUP1, 0x80);
    SET(cntp_cval_el0, 0);
    FOR(control, TIMER_ON, TIMER_ON | TIMER_MASKED, TIMER_ON, TIMER_DUE, TIMER_ON) {
        SET(cntp_ctl_el0, control);
        note(GICD_ISPENDR(0) >> TIMER_ID);
    }
    SET(cntp_cval_el0, BIT(50));
    note(GICD_ISPENDR(0) >> TIMER_ID);
}

CASE(only_el3_sets_the_frequency, "el2(2000000) 3039") {
    SET(cntfrq_el0, 12345);
    go(EL2);
    SET(cntfrq_el0, 1);
    note(GET(cntfrq_el0));
}

CASE(a_timer_interrupts_a_loop, "irq1(1b) irq1(1b) irq1(1b)") {
    gic_on();
    enable_interrupt(VIRTUAL_TIMER_ID, GROUP1, 0x80);
    SET(cntkctl_el1, BIT(8));
    go(NS_EL0 | PSR_I);
    FOR(round, 1, 2, 3) {
        SET(cntv_tval_el0, 2000);
        SET(cntv_ctl_el0, TIMER_ON);
        while (exceptions < round) {
        }
    }
}
