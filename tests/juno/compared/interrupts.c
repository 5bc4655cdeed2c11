// Which level takes an interrupt, and which masks hold it back.
#include "gic.h"

static volatile char taker[2];

static void record(struct Frame* frame) {
    taker[0] = '0' + frame->level;
    SET(cntv_ctl_el0, 0);
    frame->spsr |= PSR_MASKS;
}

// A word for each place: the level that takes the interrupt while it is unmasked, and while masked.
static void note_takers(uint64_t mask, uint64_t virtual) {
    handler = record;
    FOR(place, EVERYWHERE) {
        if (place == NS_EL1 && (GET(hcr_el2) & HCR_TGE)) {
            continue;
        }
        append(" ");
        FOR(unmasked, mask, 0) {
            taker[0] = '-';
            RAISE(hcr_el2, virtual);
            SET(cntv_ctl_el0, virtual ? 0 : TIMER_ON);
            spin(50);
            go(place | unmasked);
            spin(50);
            go(EL3);
            append((const char*)taker);
        }
    }
    LOWER(hcr_el2, virtual);
}

static void note_routes(unsigned group, uint64_t mask, uint64_t to_el3, uint64_t to_el2) {
    gic_on();
    enable_interrupt(VIRTUAL_TIMER_ID, group, 0x80);
    SET(cntv_cval_el0, 0);
    FOR(scr, 0, to_el3) {
        FOR(hcr, 0, to_el2, HCR_TGE) {
            SET(scr_el3, SCR_USUAL | scr);
            SET(hcr_el2, HCR_RW | hcr);
            say(scr ? "scr" : "");
            append(hcr == HCR_TGE ? "+tge:" : hcr ? "+hcr:" : ":");
            note_takers(mask, 0);
        }
    }
}

// The places are EL3, S_EL1, S_EL0, EL2, NS_EL1 and NS_EL0.
CASE(routes_of_irq, ": -- 1- 1- -- 1- 1- +hcr: -- 1- 1- 2- 22 22 +tge: -- 1- 1- 2- 22 scr: 3- 33 "
                    "33 33 33 33 scr+hcr: 3- 33 33 33 33 33 scr+tge: 3- 33 33 33 33") {
    note_routes(GROUP1, PSR_I, SCR_IRQ, HCR_IMO);
}
CASE(routes_of_fiq, ": -- 1- 1- -- 1- 1- +hcr: -- 1- 1- 2- 22 22 +tge: -- 1- 1- 2- 22 scr: 3- 33 "
                    "33 33 33 33 scr+hcr: 3- 33 33 33 33 33 scr+tge: 3- 33 33 33 33") {
    note_routes(GROUP0, PSR_F, SCR_FIQ, HCR_FMO);
}
CASE(irq_ignores_fiqs_controls, "-- 1- 1- -- 1- 1- -- -- -- -- -- --") {
    gic_on();
    enable_interrupt(VIRTUAL_TIMER_ID, GROUP1, 0x80);
    SET(cntv_cval_el0, 0);
    RAISE(scr_el3, SCR_FIQ | SCR_EA);
    RAISE(hcr_el2, HCR_FMO | HCR_AMO);
    note_takers(PSR_I, 0);
    note_takers(PSR_F | PSR_A, 0);
}

static void note_virtual_routes(uint64_t mask, uint64_t virtual, uint64_t to_el2) {
    FOR(hcr, 0, to_el2, to_el2 | HCR_TGE) {
        SET(hcr_el2, HCR_RW | hcr);
        say(hcr & HCR_TGE ? "tge:" : hcr ? "hcr:" : ":");
        note_takers(mask, virtual);
    }
}

CASE(routes_of_virtual_irq, ": -- -- -- -- -- -- hcr: -- -- -- -- 1- 1- tge: -- -- -- -- --") {
    note_virtual_routes(PSR_I, HCR_VI, HCR_IMO);
}
CASE(routes_of_virtual_fiq, ": -- -- -- -- -- -- hcr: -- -- -- -- 1- 1- tge: -- -- -- -- --") {
    note_virtual_routes(PSR_F, HCR_VF, HCR_FMO);
}
CASE(routes_of_virtual_serror, ": -- -- -- -- -- -- hcr: -- -- -- -- 1- 1- tge: -- -- -- -- --") {
    note_virtual_routes(PSR_A, HCR_VSE, HCR_AMO);
}

static void note_vector(struct Frame* frame) {
    note(frame->vector);
    note(frame->spsr & 0x3FF);
    frame->spsr |= PSR_MASKS;
}

CASE(vectors_of_interrupts, "80 204 480 200 100 204 500 200 180 204 580 200") {
    handler = note_vector;
    FOR(virtual, HCR_VI, HCR_VF, HCR_VSE) {
        FOR(place, NS_EL1, NS_EL0) {
            SET(hcr_el2, HCR_RW | HCR_IMO | HCR_FMO | HCR_AMO | virtual);
            go(place | PSR_I | PSR_F | PSR_A);
            go(EL3);
        }
    }
}

CASE(taking_a_virtual_serror_clears_it, "180 2c4 5f 800000b0") {
    RAISE(hcr_el2, HCR_AMO | HCR_VSE | HCR_IMO | HCR_VI);
    handler = note_vector;
    go(NS_EL1 | PSR_A);
    note(GET(esr_el1) >> 25);
    go(EL2);
    note(GET(hcr_el2));
}

CASE(isr_shows_what_is_pending, "0 40 40 40 40 40 40 1c0 40 40") {
    gic_on();
    enable_interrupt(SPARE_ID, GROUP0, 0);
    note(GET(isr_el1));
    pend(SPARE_ID);
    FOR(hcr, 0, HCR_VI | HCR_VSE, HCR_IMO | HCR_AMO) {
        RAISE(hcr_el2, hcr);
        FOR(place, NS_EL1, S_EL1, EL2) {
            go(place);
            note(GET(isr_el1));
        }
    }
}

CASE(an_interrupt_is_taken_as_soon_as_it_is_unmasked, "masked irq1(78) again irq1(78) done") {
    gic_on();
    enable_interrupt(SPARE_ID, GROUP1, 0x80);
    go(NS_EL1);
    pend(SPARE_ID);
    say("masked");
    DO("msr daifclr, #2; isb; msr daifset, #2");
    pend(SPARE_ID);
    say("again");
    RUN("msr daif, xzr; isb; msr daif, x0", PSR_MASKS, 0);
    say("done");
}

CASE(a_higher_level_interrupts_a_handler, "fiq3(79) irq1(78) done") {
    gic_on();
    enable_interrupt(SPARE_ID, GROUP1, 0x80);
    enable_interrupt(SPARE_ID + 1, GROUP0, 0);
    RAISE(scr_el3, SCR_FIQ);
    pend(SPARE_ID);
    pend(SPARE_ID + 1);
    go(NS_EL0 | PSR_I);
    say("done");
}

CASE(a_masked_interrupt_ends_wfi, "5 80") {
    gic_on();
    enable_interrupt(TIMER_ID, GROUP1, 0x80);
    go(NS_EL1);
    SET(cntp_tval_el0, 5000);
    SET(cntp_ctl_el0, TIMER_ON);
    DO("wfi");
    note(GET(cntp_ctl_el0));
    go(EL2);
    SET(cntp_ctl_el0, 0);
    RAISE(hcr_el2, HCR_IMO | HCR_VI);
    go(NS_EL1);
    DO("wfi");
    note(GET(isr_el1));
}
