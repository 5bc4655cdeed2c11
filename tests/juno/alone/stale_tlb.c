// An entry outlives its descriptor until maintenance names it. 1 is the old frame and 2 the new.
#include "mmu.h"

#define WATCHED (WINDOW + 0x55000) // not in the set of the TLB that the image uses
#define ASID(n) ((uint64_t)(n) << 48)
#define PAGE_OF(n) (frame(n) | OPEN | READ_ONLY | UNCACHED)

static void look(void) { note(load(WATCHED + 8, 0)); }

#define LOOK_AFTER(instruction, operand) (RUN(instruction "; dsb sy; isb", operand, 0), look())

static void make_stale(uint64_t place, uint64_t bits) {
    mmu_on();
    RAISE(ttbr0_el1, ASID(5));
    map(WATCHED, PAGE_OF(1) | bits);
    go(place);
    load(WATCHED, 0);
    map(WATCHED, PAGE_OF(2) | bits);
}

CASE(another_address_or_asid_leaves_it, "1 1 1 1 2") {
    make_stale(NS_EL1, NOT_GLOBAL);
    look();
    LOOK_AFTER("tlbi vaae1, x0", (WATCHED + PAGE) >> 12);
    LOOK_AFTER("tlbi vae1, x0", ASID(6) | WATCHED >> 12);
    LOOK_AFTER("tlbi aside1, x0", ASID(6));
    LOOK_AFTER("tlbi aside1, x0", ASID(5));
}

CASE(a_global_entry_serves_every_asid, "1 1 2") {
    make_stale(NS_EL1, 0);
    LOOK_AFTER("tlbi aside1, x0", ASID(5));
    LOOK_AFTER("msr ttbr0_el1, x0", (uint64_t)stage1.root | ASID(6));
    LOOK_AFTER("tlbi vae1, x0", ASID(7) | WATCHED >> 12);
}

CASE(an_entry_waits_for_its_asid, "2 1") {
    make_stale(NS_EL1, NOT_GLOBAL);
    FOR(asid, 6, 5) { LOOK_AFTER("msr ttbr0_el1, x0", (uint64_t)stage1.root | ASID(asid)); }
}

CASE(the_normal_world_cannot_invalidate_secure_entries, "1 2") {
    make_stale(S_EL1, 0);
    go(EL2);
    DO("tlbi alle1; tlbi vmalle1; tlbi alle2; dsb sy");
    go(S_EL1);
    look();
    LOOK_AFTER("tlbi vmalle1", 0);
}

CASE(el3_has_entries_of_its_own, "1 2") {
    make_stale(EL3, 0);
    LOOK_AFTER("tlbi alle1; tlbi vaae1, x0", WATCHED >> 12);
    LOOK_AFTER("tlbi vae3, x0", WATCHED >> 12);
}

CASE(rights_are_stale_too, "r-x r-x ---") {
    make_stale(NS_EL1, 0);
    note_access(WATCHED);
    *entry(&stage1, WATCHED, 3) = 0;
    SYNC();
    note_access(WATCHED);
    DO("tlbi vmalle1; dsb sy; isb");
    note_access(WATCHED);
}

#define GUEST_LOOKS_AFTER(instructions, operand)                                                   \
    (go(EL2), RUN(instructions "; dsb sy; isb", operand, 0), go(NS_EL1), look())

CASE(stage2_is_stale_until_its_own_vmid_is_flushed, "1 1 2 2 1 2") {
    mmu_on();
    stage2_on();
    const uint64_t root = (uint64_t)stage2.root;
    map(WATCHED, BIT(33) | AF | UNCACHED);
    map2(BIT(33), frame(1) | S2_OPEN | S2_UNCACHED);
    GUEST_LOOKS_AFTER("msr vttbr_el2, x0", root | ASID(1));
    map2(BIT(33), frame(2) | S2_OPEN | S2_UNCACHED);
    look();
    GUEST_LOOKS_AFTER("msr vttbr_el2, x0", root | ASID(2));
    GUEST_LOOKS_AFTER("tlbi vmalls12e1", 0);
    GUEST_LOOKS_AFTER("msr vttbr_el2, x0", root | ASID(1));
    GUEST_LOOKS_AFTER("tlbi vmalls12e1", 0);
}

CASE(other_pages_crowd_it_out, "1 2") {
    make_stale(EL3, 0);
    for (uint64_t n = 1; n <= 1024; ++n) {
        map(WATCHED + n * PAGE, PAGE_OF(3));
        load(WATCHED + n * PAGE, 0);
        if (n == 100 || n == 1024) {
            look();
        }
    }
}

CASE(only_a_cached_walk_sees_a_dirty_descriptor, "1 2 1") {
    mmu_on();
    map(WATCHED, PAGE_OF(1));
    const uint64_t descriptor = (uint64_t)entry(&stage1, WATCHED, 3);
    map(WINDOW, (descriptor & -PAGE) | AF | CACHED);
    REG64(WINDOW + descriptor % PAGE) = PAGE_OF(2) | 3;
    LOOK_AFTER("dsb sy; tlbi alle3", 0);
    RAISE(tcr_el3, TCR_CACHED_WALKS);
    LOOK_AFTER("tlbi alle3", 0);
    LOWER(sctlr_el3, SCTLR_C);
    LOOK_AFTER("tlbi alle3", 0);
}
