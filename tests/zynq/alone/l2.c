// The PL310's rules for the Non-secure world, and its lockdown.
#include "mmu.h"
#include "zynq.h"

enum { NS_LOCKDOWN = BIT(26), NS_INTERRUPTS = BIT(27), WAY = 0x10000, DECODE_ERROR = BIT(8) };

static void guest_writes(volatile uint32_t* reg, uint32_t value) {
    DO("cpsie a");
    non_secure();
    store((uint32_t)reg, value);
    note(*reg);
    secure();
}

CASE(identity, "410000c8 9e300300 2060000") {
    note(L2(0));
    note(L2(4));
    note(L2_AUXILIARY);
}

CASE(guest_cannot_configure, "ns_data(406) 0 ns_data(406) 2060000 ns_data(406) 0") {
    guest_writes(&L2_CONTROL, 1);
    guest_writes(&L2_AUXILIARY, NS_LOCKDOWN);
    guest_writes(&L2_DEBUG, 3);
}

CASE(guest_needs_leave_to_lock, "ns_data(406) 0 f") {
    guest_writes(&L2_DATA_LOCKDOWN(0), 15);
    L2_AUXILIARY |= NS_LOCKDOWN;
    guest_writes(&L2_DATA_LOCKDOWN(0), 15);
}

CASE(guest_needs_leave_to_mask, "ns_data(406) 0 f") {
    guest_writes(&L2_INTERRUPT_MASK, 15);
    L2_AUXILIARY |= NS_INTERRUPTS;
    guest_writes(&L2_INTERRUPT_MASK, 15);
}

// The window is cached in the L2 alone. Above it the same memory shows through.
static void prepare(void) {
    TZ_DDR_RAM |= SEGMENT(GUARDED);
    l2_on();
    map(WINDOW, GUARDED, OPEN | OUTER_ONLY | NS);
    map(WINDOW + MB, GUARDED, OPEN | UNCACHED);
    caches_on();
}

static bool is_cached(uint32_t offset) {
    REG(WINDOW + MB + offset) = REG(WINDOW + MB + offset) + 1;
    return REG(WINDOW + offset) != REG(WINDOW + MB + offset);
}

static void crowd_first_set(void) {
    for (unsigned n = 0; n < 200; ++n) {
        (void)REG(WINDOW + (1 + n % 15) * WAY);
    }
}

CASE(a_locked_way_keeps_its_line, "1 0") {
    prepare();
    L2_DATA_LOCKDOWN(0) = 0xFE;
    (void)REG(WINDOW);
    L2_DATA_LOCKDOWN(0) = 0x01;
    crowd_first_set();
    note(is_cached(0));
    L2_DATA_LOCKDOWN(0) = 0xFE;
    crowd_first_set();
    note(is_cached(0));
}

CASE(with_all_ways_locked_nothing_enters, "0 1") {
    prepare();
    L2_DATA_LOCKDOWN(0) = 0xFF;
    (void)REG(WINDOW);
    note(is_cached(0));
    L2_DATA_LOCKDOWN(0) = 0;
    L2_DATA_LOCKDOWN(1) = 0xFF;
    (void)REG(WINDOW);
    note(is_cached(0));
}

CASE(maintenance_reaches_locked_ways, "1 0") {
    prepare();
    (void)REG(WINDOW);
    L2_DATA_LOCKDOWN(0) = 0xFF;
    note(is_cached(0));
    l2_on_all_ways(&L2_FLUSH_WAYS);
    note(is_cached(0));
}

CASE(lockdown_does_not_isolate_guests, "5ec") {
    prepare();
    L2_DATA_LOCKDOWN(0) = 0xF0;
    REG(WINDOW) = 0x5EC;
    DO("dsb");
    TZ_DDR_RAM &= ~SEGMENT(GUARDED);
    L2_DATA_LOCKDOWN(0) = 0x0F;
    non_secure();
    caches_on();
    note(load(WINDOW, 0));
}

CASE(a_guests_fills_evict_secure_lines, "0 7") {
    prepare();
    map(WINDOW + 2 * MB, GUARDED, OPEN | OUTER_ONLY);
    map(WINDOW + 3 * MB, GUARDED, OPEN | UNCACHED | NS);
    REG(WINDOW + 2 * MB) = 7;
    non_secure();
    caches_on();
    note(REG(WINDOW + 3 * MB));
    crowd_first_set();
    note(REG(WINDOW + 3 * MB));
}

CASE(a_refused_write_back_interrupts, "0 100 4") {
    prepare();
    REG(WINDOW) = 1;
    DO("dsb");
    TZ_DDR_RAM &= ~SEGMENT(GUARDED);
    L2_INTERRUPT_MASK = DECODE_ERROR;
    note(L2_RAW_INTERRUPTS);
    l2_on_all_ways(&L2_CLEAN_WAYS);
    note(L2_RAW_INTERRUPTS);
    note(ICDISPR(34));
}

CASE(ocm_is_not_behind_the_l2, "2") {
    prepare();
    TZ_OCM_RAM0 = 1;
    map(WINDOW, 0, OPEN | OUTER_ONLY | NS);
    map(WINDOW + MB, 0, OPEN | UNCACHED);
    REG(WINDOW) = 1;
    DO("dsb");
    REG(WINDOW + MB) = 2;
    note(REG(WINDOW));
}
