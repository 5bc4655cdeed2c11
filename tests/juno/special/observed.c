// Cases whose time, cycles or interrupts the tests examine.
#include "gic.h"
#include "juno.h"
#include "mmu.h"

KEPT volatile uint32_t turns;

static void start_timer(uint64_t ticks) {
    gic_on();
    enable_interrupt(SECURE_TIMER_ID, GROUP0, 0);
    RAISE(scr_el3, SCR_FIQ);
    SET(cntps_tval_el1, ticks);
    SET(cntps_ctl_el1, TIMER_ON);
}

static void count_cycles(void) {
    SET(pmcntenset_el0, BIT(31));
    SET(pmcr_el0, 1);
}

CASE(spin_and_read_the_clocks, "") {
    mmu_on();
    count_cycles();
    spin(turns);
    note(GET(pmccntr_el0));
    note(GET(cntpct_el0));
}

CASE(sleep_for_half_a_second, "") {
    start_timer(50000000 / 2);
    DO("wfi");
}

// Notes the cycle of the first instruction that did not run, and the deadline.
static void note_progress(struct Frame* frame) {
    note(frame->x[1] + frame->x[0]);
    note(GET(cntps_cval_el1));
    SET(cntps_cval_el1, ~0UL);
}

// Each addition needs the last, so it takes one cycle.
ROUTINE(straight_run, "msr cntps_tval_el1, x0; mrs x1, pmccntr_el0; mov x0, #0\n"
                      ".rept 2000; add x0, x0, #1; .endr")

CASE(sweep, "") {
    mmu_on();
    count_cycles();
    start_timer(~0U >> 1);
    handler = note_progress;
    go(EL3 | PSR_F);
    straight_run(~0U >> 1, 0);
    for (unsigned ticks = 10; ticks < 110; ++ticks) {
        straight_run(ticks, 0);
    }
}

ROUTINE(add_one, "1: ldxr x2, [x0]; add x2, x2, #1; stxr w3, x2, [x0]; cbnz w3, 1b")

static void tick(struct Frame* frame) {
    (void)frame;
    const uint32_t id = GICC(IAR);
    SET(cntps_tval_el1, 700 + 77 * this_core());
    add_one(WINDOW + 64, 0);
    GICC(EOIR) = id;
}

// Shared lines, misses, interrupts, sleep and both worlds.
static void work(void) {
    mmu_on();
    start_timer(100);
    for (unsigned n = 0; n < 1000; ++n) {
        if (n % 100 == 0) {
            go(n % 200 ? NS_EL1 : S_EL1);
            DO("wfi");
        }
        add_one(WINDOW, 0);
        REG(WINDOW + PAGE + n * 1234 % 0x4000 * 64) += REG(WINDOW);
    }
    go(EL3);
    SET(cntps_ctl_el1, 0);
    add_one(WINDOW + 128, 0);
}

CASE(busy_cores, "") {
    mmu_on();
    map_in(&stage1, 2, WINDOW, SCRATCH | AF | CACHED | NS);
    handler = tick;
    FOR(core, 1, 2, 3) { start_core(core, work); }
    work();
    while (REG(WINDOW + 128) < 4) {
    }
    FOR(value, REG(WINDOW), REG(WINDOW + 64), GET(cntpct_el0)) { note(value); }
}
