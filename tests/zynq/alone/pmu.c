// The performance monitors. A count is what 256 more turns of a loop add.
#include "mmu.h"

enum {
    SOFTWARE = 0x00,
    DATA_REFILLS = 0x03,
    DATA_ACCESSES = 0x04,
    LOADS = 0x06,
    STORES = 0x07,
    EXCEPTIONS = 0x09,
    RETURNS = 0x0A,
    CONTEXT_WRITES = 0x0B,
    PC_WRITES = 0x0C,
    IMMEDIATE_BRANCHES = 0x0D,
    UNALIGNED = 0x0F,
    STREX_PASSES = 0x63,
    STREX_FAILS = 0x64,
    INSTRUCTIONS = 0x68,
    ISBS = 0x90,
    DSBS,
    DMBS,
};
enum { COUNTING = 1, RESET_EVENTS = 2, RESET_CYCLES = 4, DIVIDED = 8, PMU_ID = 37 };
#define CYCLE_COUNTER BIT(31)

static void count(unsigned counter, uint32_t event) {
    SET(PMSELR, counter);
    SET(PMXEVTYPER, event);
    SET(PMCNTENSET, BIT(counter));
    RAISE(PMCR, COUNTING);
    SET(PMXEVCNTR, 0);
}

static void prepare(void) {
    caches_on();
    map(WINDOW, SCRATCH, OPEN | WRITE_BACK);
}

__attribute__((noipa)) static uint32_t measure(uint32_t event, Routine* loop, uint32_t turns) {
    static uint32_t fresh = WINDOW;
    fresh += 0x4000;
    count(event % 6, event);
    loop(fresh, turns);
    return GET(PMXEVCNTR);
}

static void note_count(uint32_t event, Routine* loop) {
    const uint32_t fewer = measure(event, loop, 256);
    note(measure(event, loop, 512) - fewer);
}

#define LOOP(name, body) ARM(name, "1:" body "; subs r1, #1; bne 1b")
LOOP(copy, "ldr r2, [r0]; ldrb r3, [r0, #4]; str r2, [r0, #8]; add r0, #32")
LOOP(branch, "adr r2, 2f; bx r2; 2: b 3f; 3:")
LOOP(barriers, "isb; dsb; dsb; dmb; dmb; dmb; mcr p15, 0, r1, c13, c0, 1")
LOOP(reserve, "ldrex r2, [r0]; strex r3, r2, [r0]; strex r3, r2, [r0]; strex r3, r2, [r0]")
LOOP(straddle, "ldr r2, [r0, #1]; ldr r2, [r0]")
LOOP(call, "svc 0")
ARM(short_vectors, "nop; nop; movs pc, lr")

CASE(instructions_and_accesses, "600 200 100 300 100 100") {
    prepare();
    const uint32_t events[] = {INSTRUCTIONS, LOADS, STORES, DATA_ACCESSES, DATA_REFILLS};
    EACH(event, events) { note_count(*event, copy); }
    note_count(UNALIGNED, straddle);
}

CASE(branches, "300 200") {
    prepare();
    note_count(PC_WRITES, branch);
    note_count(IMMEDIATE_BRANCHES, branch);
}

CASE(barriers_and_exclusives, "100 200 300 100 100 200") {
    prepare();
    const uint32_t events[] = {ISBS, DSBS, DMBS, CONTEXT_WRITES};
    EACH(event, events) { note_count(*event, barriers); }
    note_count(STREX_PASSES, reserve);
    note_count(STREX_FAILS, reserve);
}

CASE(exceptions_and_returns, "100 100") {
    prepare();
    SET(VBAR, short_vectors);
    note_count(EXCEPTIONS, call);
    note_count(RETURNS, call);
}

CASE(a_counter_needs_both_enables, "1 1 1 2 0") {
    count(2, SOFTWARE);
    const uint32_t states[][2] = {{4, COUNTING}, {0, COUNTING}, {4, 0}, {4, COUNTING}};
    EACH(state, states) {
        SET(PMCNTENCLR, 4);
        SET(PMCNTENSET, (*state)[0]);
        SET(PMCR, (*state)[1]);
        SET(PMSWINC, 0x3F);
        note(GET(PMXEVCNTR));
    }
    RAISE(PMCR, RESET_EVENTS);
    note(GET(PMXEVCNTR));
}

// In 256ths of the global timer's ticks.
static void note_cycles(uint32_t pmcr) {
    GLOBAL_CONTROL = 1;
    SET(PMCNTENSET, CYCLE_COUNTER);
    const uint32_t start = GLOBAL_COUNTER;
    SET(PMCR, COUNTING | RESET_CYCLES | pmcr);
    while (GLOBAL_COUNTER - start < 0x10000) {
    }
    note((GET(PMCCNTR) + 0x80) / 0x100);
}

CASE(cycles_pass_twice_as_fast_as_the_timers_ticks, "200 8") {
    prepare();
    note_cycles(0);
    note_cycles(DIVIDED);
}

CASE(both_worlds_share_the_counters, "2") {
    count(0, SOFTWARE);
    SET(PMSWINC, 1);
    non_secure();
    SET(PMSWINC, 1);
    note(GET(PMXEVCNTR));
}

static void note_overflow(struct Frame* frame) {
    const uint32_t id = ICCIAR;
    note(id);
    note(GET(PMOVSR));
    SET(PMOVSR, ~0U);
    SYNC();
    ICCEOIR = id;
    go_on(frame);
}

static void listen(uint32_t counters) {
    handlers[INTERRUPT] = note_overflow;
    gic_on(ENABLE_S);
    enable_interrupt(PMU_ID, true, 0);
    SET(PMINTENSET, counters);
    DO("cpsie i");
}

CASE(an_overflow_interrupts_once_it_may, "8 25 8 0") {
    count(3, SOFTWARE);
    SET(PMXEVCNTR, ~0U);
    listen(0x37);
    SET(PMSWINC, 8);
    spin(100);
    note(GET(PMOVSR));
    SET(PMINTENSET, 8);
    spin(100);
    note(GET(PMOVSR));
}

// Nothing in the loop looks at the counters.
static void overflow_in_a_loop(void) {
    spin(500);
    say("before");
    spin(200000);
    say("after");
}

CASE(the_cycle_counter_interrupts_by_itself, "before 25 80000000 after") {
    prepare();
    listen(CYCLE_COUNTER);
    SET(PMCCNTR, -50000);
    SET(PMCNTENSET, CYCLE_COUNTER);
    SET(PMCR, COUNTING);
    overflow_in_a_loop();
}

CASE(an_event_counter_interrupts_by_itself, "before 25 20 after") {
    prepare();
    listen(BIT(5));
    count(5, INSTRUCTIONS);
    SET(PMXEVCNTR, -50000);
    overflow_in_a_loop();
}
