// External aborts: precise for loads, fetches and walks, and imprecise for stores.
#include "mmu.h"
#include "zynq.h"

#define NOWHERE 0xF0000000U

CASE(load_from_nowhere, "data(8,f0000004) bad") { note(load(NOWHERE + 4, 0)); }
CASE(fetch_from_nowhere, "prefetch(8,f0000004)") { jump(NOWHERE + 4, 0); }

CASE(store_to_nowhere, "data(406)") {
    DO("cpsie a");
    store(NOWHERE, 0);
}

CASE(a_holds_an_imprecise_abort, "100 data(406) 0") {
    store(NOWHERE, 0);
    store(NOWHERE, 0);
    note(GET(ISR));
    DO("cpsie a; isb");
    note(GET(ISR));
}

CASE(a_slave_error_sets_ext, "data(1406)") {
    l2_on();
    DO("cpsie a");
    store((uint32_t)&L2_AUXILIARY, 0);
}

static void misbehave(void) {
    load(GUARDED, 0);
    jump(GUARDED, 0);
    store(GUARDED, 0);
}

CASE(aborts_stay_in_their_world, "ns_data(8,8000000) ns_prefetch(8,8000000) ns_data(406) 0") {
    SET(DFSR, 0);
    DO("cpsie a");
    non_secure();
    misbehave();
    secure();
    note(GET(DFSR));
}

CASE(ea_sends_them_to_the_monitor,
     "monitor_data(8,8000000) monitor_prefetch(8,8000000) monitor_data(406) 0 0") {
    SET(SCR, SCR_EA);
    DO("cpsie a");
    non_secure();
    SET(DFSR, 0);
    SET(IFAR, 0);
    misbehave();
    note(GET(DFSR));
    note(GET(IFAR));
}

CASE(ea_applies_to_secure_code_too, "monitor_data(8,f0000000)") {
    SET(SCR, SCR_EA);
    load(NOWHERE, 0);
}

CASE(a_guest_cannot_hold_back_its_abort, "monitor_data(406)") {
    SET(SCR, SCR_EA);
    DO("cpsie a");
    non_secure();
    DO("cpsid a");
    store(GUARDED, 0);
}

CASE(with_aw_it_can_leave_one_for_the_secure_world, "held data(406)") {
    SET(SCR, SCR_AW);
    non_secure();
    store(GUARDED, 0);
    say("held");
    secure();
    DO("cpsie a; isb");
}

static void describe(struct Frame* frame) {
    note(frame->cpsr & PSR_CONTROL);
    note(frame->lr - frame->r[1]);
    go_on(frame);
}

BOTH(load_here, "adr r1, 1f; 1: ldr r0, [r0]")
BOTH(unmask_here, "adr r1, 1f; cpsie a; 1: cpsid a")

CASE(entry_to_the_monitor, "1d6 8 1d6 8 1d6 8 1d6 8") {
    SET(SCR, SCR_EA);
    handlers[DATA_ABORT] = describe;
    DO("cpsie f");
    load_here_arm(NOWHERE, 0);
    load_here_thumb(NOWHERE, 0);
    store(NOWHERE, 0);
    unmask_here_arm(0, 0);
    store(NOWHERE, 0);
    unmask_here_thumb(0, 0);
}

CASE(second_level_walk, "ns_data(e,80000000) ns_data(80e,80000000) ns_prefetch(e,80000000)") {
    non_secure();
    mmu_on();
    table[WINDOW / MB] = GUARDED | 1;
    flush_tlb();
    load(WINDOW, 0);
    store(WINDOW, 0);
    jump(WINDOW, 0);
}

CASE(first_level_walk, "monitor_data(c,80000000)") {
    SET(SCR, SCR_EA);
    non_secure();
    mmu_on();
    SET(TTBR1, GUARDED);
    SET(TTBCR, 1);
    flush_tlb();
    load(WINDOW, 0);
}

CASE(secure_walks_are_secure_whatever_the_ns_attribute, "7") {
    REG(SCRATCH) = 7;
    REG(GUARDED) = SCRATCH | 0x72; // a small page, open and uncached
    mmu_on();
    table[WINDOW / MB] = GUARDED | 9;
    flush_tlb();
    note(load(WINDOW, 0));
}

CASE(the_ns_attribute_makes_secure_code_a_stranger, "data(8,80000000) prefetch(8,80000000)") {
    caches_on();
    map(WINDOW, GUARDED, OPEN | WRITE_BACK | NS);
    load(WINDOW, 0);
    jump(WINDOW, 0);
}

CASE(a_failed_fill_leaves_no_line, "ns_data(8,80000000) ns_data(8,80000000) ns_data(406) 5") {
    REG(GUARDED) = 5;
    l2_on();
    DO("cpsie a");
    non_secure();
    caches_on();
    map(WINDOW, GUARDED, OPEN | WRITE_BACK);
    load(WINDOW, 0);
    load(WINDOW, 0);
    store(WINDOW, 6);
    secure();
    TZ_DDR_RAM |= SEGMENT(GUARDED);
    non_secure();
    note(load(WINDOW, 0));
}

ARM(load_across, "mov r1, #0; ldm r0!, {r1, r2}")

CASE(a_load_multiple_that_runs_into_secure_memory, "ns_data(8,14000000) 13fffffc") {
    non_secure();
    note(load_across(RAM + 64 * MB - 4, 0));
}
