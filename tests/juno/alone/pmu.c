// The performance monitors. A count is what 256 more turns of a loop add.
#include "gic.h"
#include "mmu.h"

// clang-format off
enum { SOFTWARE, CODE_REFILLS, DATA_REFILLS = 3, DATA_ACCESSES, INSTRUCTIONS = 8,
       EXCEPTIONS, RETURNS, CYCLES = 0x11, BRANCHES, L2_REFILLS = 0x17 };
enum { COUNTING = 1, RESET_EVENTS = 2, RESET_CYCLES = 4, DIVIDED = 8, NO_SECRET_CYCLES = 32,
       LONG_CYCLES = 64, CYCLE_COUNTER = BIT(31), PMU_ID = 50 };
enum { NOT_EL1 = BIT(31), NOT_EL0 = BIT(30), OTHER_NS_EL1 = BIT(29), OTHER_NS_EL0 = BIT(28),
       IN_EL2 = BIT(27), OTHER_EL3 = BIT(26) };
// clang-format on

#define LOOP(name, body) ROUTINE(name, "1:" body "; subs x1, x1, #1; b.ne 1b")
LOOP(copy, "ldr x2, [x0]; ldrb w3, [x0, #8]; str x2, [x0, #16]; add x0, x0, #4096 - 64")
LOOP(call, "svc 0")

static void count(unsigned counter, uint64_t type) {
    SET(pmselr_el0, counter);
    SET(pmxevtyper_el0, type);
    SET(pmcntenset_el0, BIT(counter));
    RAISE(pmcr_el0, COUNTING);
}

static void start(void) {
    mmu_on();
    map_in(&stage1, 1, WINDOW, (RAM + 1024 * MB) | AF | CACHED);
    SET(pmuserenr_el0, 1);
    handler = go_on;
}

static uint64_t measure(unsigned event, Routine* loop, uint64_t turns) {
    static uint64_t fresh = WINDOW;
    fresh += 4 * MB;
    count(event % 6, event);
    SET(pmxevcntr_el0, 0);
    loop(fresh, turns);
    return GET(pmxevcntr_el0);
}

static uint64_t added(unsigned event, Routine* loop) {
    measure(event, loop, 256);
    const uint64_t fewer = measure(event, loop, 256);
    return measure(event, loop, 512) - fewer;
}

CASE(events_of_a_copy, "600 300 100 100 100") {
    start();
    go(NS_EL1);
    FOR(event, INSTRUCTIONS, DATA_ACCESSES, DATA_REFILLS, L2_REFILLS, BRANCHES) {
        note(added(event, copy));
    }
}

CASE(events_of_exceptions, "100 100 0") {
    start();
    go(NS_EL1);
    FOR(event, EXCEPTIONS, RETURNS, CODE_REFILLS) { note(added(event, call)); }
}

CASE(software_increments, "2 1 0 0") {
    start();
    go(NS_EL1);
    FOR(counter, 0, 5) { count(counter, SOFTWARE); }
    count(1, EXCEPTIONS);
    SET(pmswinc_el0, 0x3F);
    SET(pmswinc_el0, 1);
    FOR(value, GET(pmevcntr0_el0), GET(pmevcntr5_el0), GET(pmevcntr1_el0), GET(pmevcntr2_el0)) {
        note(value);
    }
}

// A letter for each of EL3, S_EL1, S_EL0, EL2, NS_EL1 and NS_EL0: whether the counter runs there.
static void note_where_it_counts(bool cycles) {
    append(" ");
    FOR(place, EVERYWHERE) {
        go(place);
        const uint64_t before = cycles ? GET(pmccntr_el0) : GET(pmevcntr0_el0);
        spin(10);
        append((cycles ? GET(pmccntr_el0) : GET(pmevcntr0_el0)) != before ? "y" : "-");
    }
    go(EL3);
}

CASE(filters_of_the_cycle_counter,
     "yyy-yy yyyyyy --y--y yy--y- yyy--y --y-yy yyy-y- -yy-yy y-y--y") {
    start();
    FOR(filter, 0, IN_EL2, NOT_EL1, NOT_EL0, OTHER_NS_EL1, NOT_EL1 | OTHER_NS_EL1, OTHER_NS_EL0,
        OTHER_EL3, NOT_EL1 | OTHER_EL3) {
        count(31, filter);
        note_where_it_counts(true);
    }
}

CASE(secure_events_are_counted_only_with_leave, "---yyy yyyyyy ---yyy yyyyyy yyyyyy") {
    start();
    count(0, INSTRUCTIONS | IN_EL2);
    count(31, IN_EL2);
    note_where_it_counts(false);
    note_where_it_counts(true);
    RAISE(pmcr_el0, NO_SECRET_CYCLES);
    note_where_it_counts(true);
    RAISE(mdcr_el3, MDCR_SPME);
    note_where_it_counts(false);
    note_where_it_counts(true);
}

CASE(counters_stop_and_reset, "1 1 1 0 0") {
    start();
    count(31, 0);
    count(0, CYCLES);
    go(NS_EL1);
    SET(pmcntenclr_el0, CYCLE_COUNTER);
    uint64_t before = GET(pmccntr_el0);
    note(before != 0 && GET(pmccntr_el0) == before);
    note(GET(pmcntenset_el0));
    LOWER(pmcr_el0, COUNTING);
    before = GET(pmevcntr0_el0);
    note(before != 0 && GET(pmevcntr0_el0) == before);
    RAISE(pmcr_el0, RESET_EVENTS | RESET_CYCLES);
    note(GET(pmccntr_el0));
    note(GET(pmevcntr0_el0));
}

CASE(the_divider_counts_every_64th_cycle, "40") {
    start();
    RAISE(pmcr_el0, DIVIDED);
    go(NS_EL1);
    count(31, 0);
    count(0, CYCLES);
    spin(100000);
    const uint64_t divided = GET(pmccntr_el0);
    note((GET(pmevcntr0_el0) + divided / 2) / divided);
}

CASE(the_cycle_counter_overflows_at_either_width, "80000000 1 0 1 80000000 0") {
    start();
    count(31, 0);
    FOR(step, 0, 1, 2) {
        RAISE(pmcr_el0, step > 0 ? LONG_CYCLES : 0);
        SET(pmccntr_el0, step > 1 ? -100UL : BIT(32) - 100);
        spin(200);
        note(GET(pmovsclr_el0));
        note(GET(pmccntr_el0) >> 32);
        SET(pmovsclr_el0, CYCLE_COUNTER);
    }
}

static void serve_overflow(struct Frame* frame) {
    const uint32_t id = GICC(IAR);
    note(id);
    note(GET(pmovsclr_el0));
    note((frame->x[0] + 500) / 1000);
    SET(pmovsclr_el0, ~0U);
    GICC(EOIR) = id;
}

CASE(an_overflow_interrupts, "32 4 7 done") {
    start();
    gic_on();
    enable_interrupt(PMU_ID, GROUP1, 0x80);
    handler = serve_overflow;
    go(NS_EL1 | PSR_I);
    count(2, INSTRUCTIONS);
    SET(pmintenset_el1, BIT(2));
    SET(pmevcntr2_el0, -6000U);
    spin(10000);
    say("done");
}

CASE(el2_can_keep_counters_for_itself, "2 80000003 8000003f 1 0 1") {
    start();
    SET(mdcr_el2, 2);
    go(NS_EL1);
    note(GET(pmcr_el0) >> 11 & 31);
    SET(pmcntenset_el0, ~0U);
    note(GET(pmcntenset_el0));
    go(EL2);
    SET(pmcntenset_el0, ~0U);
    note(GET(pmcntenset_el0));
    FOR(counter, 1, 2) { count(counter, CYCLES | IN_EL2); }
    note(GET(pmevcntr1_el0) != 0);
    note(GET(pmevcntr2_el0) != 0);
    RAISE(mdcr_el2, MDCR_HPME);
    note(GET(pmevcntr2_el0) != 0);
}
