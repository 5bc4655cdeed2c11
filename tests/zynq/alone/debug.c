// Breakpoints and watchpoints in monitor debug mode.
#include "mmu.h"

enum { MONITOR_DEBUG = BIT(15), ENABLED = 1, PRIVILEGED = 2, UNPRIVILEGED = 4, ANY_MODE = 6 };
enum { LOADS = 8, STORES = 16, NS_ONLY = BIT(14), MISMATCH = BIT(22) };
enum { LINKED = BIT(20), CONTEXT = BIT(21) };
#define BYTES(lanes) ((lanes) << 5)

static void set_pair(uint32_t first, unsigned n, uint32_t value, uint32_t control) {
    execute(MCR | (first + n), value);
    execute(MCR | (first + n + 32), control | ENABLED);
    SYNC();
}

static void set_breakpoint(unsigned n, uint32_t address, uint32_t control) {
    set_pair(DBGBVR0, n, address & ~3U, control);
}

static void set_watchpoint(unsigned n, uint32_t address, uint32_t control) {
    set_pair(DBGWVR0, n, address, control);
}

static void debug_on(void) { RAISE(DBGDSCR, MONITOR_DEBUG); }
static void note_cause(void) { note(GET(DBGDSCR) >> 2 & 15); }

// The default handler skips an instruction that breaks, so the sum shows which did.
BOTH(sum, "movs r0, #0; adds r0, #1; adds r0, #2; adds r0, #4")
#define IN_ARM(n) ((uint32_t)sum_arm + 4 * (n))

CASE(six_breakpoints_and_four_watchpoints, "3513") { note(GET(DBGDIDR) >> 16); }

CASE(a_breakpoint_needs_monitor_debug_mode, "7 prefetch(2) 5 1 7") {
    set_breakpoint(0, IN_ARM(2), ANY_MODE | BYTES(15));
    note(sum_arm(0, 0));
    debug_on();
    note(sum_arm(0, 0));
    note_cause();
    SET(DBGBCR0, 0);
    note(sum_arm(0, 0));
}

CASE(each_breakpoint_works, "6 6 6 6 6 6") {
    debug_on();
    quiet = true;
    for (unsigned n = 0; n < 6; ++n) {
        set_breakpoint(n, IN_ARM(1), ANY_MODE | BYTES(15));
        note(sum_arm(0, 0));
        execute(MCR | (DBGBCR0 + n), 0);
    }
}

CASE(breakpoints_on_halfwords, "prefetch(2) 5 prefetch(2) 3") {
    debug_on();
    for (unsigned lanes = 3; lanes <= 12; lanes += 9) {
        set_breakpoint(0, (uint32_t)sum_thumb + 4, ANY_MODE | BYTES(lanes));
        note(sum_thumb(0, 0));
    }
}

static void sum_in_each_place(uint32_t control) {
    debug_on();
    quiet = true;
    set_breakpoint(0, IN_ARM(1), control | BYTES(15));
    for (unsigned world = 0; world < 2; ++world) {
        note(sum_arm(0, 0));
        user();
        note(sum_arm(0, 0));
        privileged();
        non_secure();
    }
}

CASE(privileged_breakpoint, "6 7 6 7") { sum_in_each_place(PRIVILEGED); }
CASE(unprivileged_breakpoint, "7 6 7 6") { sum_in_each_place(UNPRIVILEGED); }
CASE(non_secure_breakpoint, "7 7 6 6") { sum_in_each_place(ANY_MODE | NS_ONLY); }

#define DEVCFG_CONTROL REG(0xF8007000)
enum { DBGEN = BIT(3), SPIDEN = BIT(5) };

CASE(without_dbgen, "7 7 7 7") {
    DEVCFG_CONTROL &= ~DBGEN;
    sum_in_each_place(ANY_MODE);
}

CASE(without_spiden, "7 7 6 6") {
    DEVCFG_CONTROL &= ~SPIDEN;
    sum_in_each_place(ANY_MODE);
}

CASE(without_spiden_but_for_user_mode, "7 6 6 6") {
    DEVCFG_CONTROL &= ~SPIDEN;
    SET(SDER, 1);
    sum_in_each_place(ANY_MODE);
}

CASE(a_breakpoint_linked_to_a_context, "7 prefetch(2) 6") {
    debug_on();
    set_pair(DBGBVR0, 5, 0x1234, CONTEXT | LINKED | ANY_MODE | BYTES(15));
    set_breakpoint(0, IN_ARM(1), LINKED | 5 << 16 | ANY_MODE | BYTES(15));
    note(sum_arm(0, 0));
    SET(CONTEXTIDR, 0x1234);
    note(sum_arm(0, 0));
}

static void step(struct Frame* frame) {
    frame->lr -= 4;
    if (frame->lr - IN_ARM(1) < 16) {
        note(frame->r[0]);
    }
    set_breakpoint(0, frame->lr, MISMATCH | UNPRIVILEGED | BYTES(15));
}

CASE(a_mismatch_breakpoint_steps, "0 1 3 7") {
    handlers[PREFETCH_ABORT] = step;
    debug_on();
    set_breakpoint(0, 0, MISMATCH | UNPRIVILEGED | BYTES(15));
    user();
    sum_arm(0, 0);
    privileged();
}

CASE(a_watchpoint_comes_before_its_store, "0 data(802) 0 a 5") {
    debug_on();
    set_watchpoint(3, SCRATCH, STORES | ANY_MODE | BYTES(15));
    note(load(SCRATCH, 0));
    store(SCRATCH, 5);
    note(REG(SCRATCH));
    note_cause();
    store(SCRATCH + 4, 5);
    note(REG(SCRATCH + 4));
}

CASE(a_watchpoint_on_one_byte, "0 data(2) bad 0 data(2) bad") {
    debug_on();
    set_watchpoint(0, SCRATCH, LOADS | ANY_MODE | BYTES(4));
    for (unsigned n = 1; n < 4; ++n) {
        note(load_byte(SCRATCH + n, 0));
    }
    note(load(SCRATCH, 0));
}

ARM(load_four, "ldm r0, {r0-r3}")
ARM(load_vector, "vld1.8 {d0, d1}, [r0]")

CASE(watchpoints_see_cached_and_long_accesses, "data(2) data(2) data(2)") {
    fpu_on();
    caches_on();
    map(WINDOW, SCRATCH, OPEN | WRITE_BACK);
    load(WINDOW + 8, 0);
    debug_on();
    set_watchpoint(0, WINDOW + 8, LOADS | ANY_MODE | BYTES(15));
    load(WINDOW + 8, 0);
    load_four(WINDOW, 0);
    load_vector(WINDOW, 0);
    load(SCRATCH + 8, 0);
}

CASE(bkpt_has_its_own_cause, "prefetch(2) 3") {
    DO("bkpt 0");
    note_cause();
}
