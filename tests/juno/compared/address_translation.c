// The AT instructions, and what they leave in PAR_EL1.
#include "mmu.h"

// Bit 10 is left to the implementation, and NS is unknown for the Normal world.
static void note_secure(uint64_t par) { note(par & ~BIT(10)); }
static void note_normal(uint64_t par) { note_secure(par & 1 ? par : par & ~BIT(9)); }

CASE(
    attributes,
    "ff0000ff12345980 ff0000ff12345900 ff0000ff12345800 bb0000ff12345980 ff0000ff12345b80 0 4 44") {
    mmu_on();
    FOR(bits, CACHED, CACHED & ~BIT(8), CACHED & ~(3 << 8), WRITE_THROUGH, CACHED | NS) {
        map(WINDOW, 0xFF12345000 | AF | bits);
        flush_tlbs();
        note_secure(AT(s1e3r, WINDOW + 0x678));
    }
    FOR(bits, DEVICE, POSTED_DEVICE, UNCACHED) {
        map(WINDOW, SCRATCH | AF | bits);
        flush_tlbs();
        note(AT(s1e3r, WINDOW) >> 56);
    }
}

CASE(blocks_give_the_page, "ff00000092345980 ff0000008100f980") {
    mmu_on();
    map_in(&stage1, 1, BIT(32), RAM | AF | CACHED);
    note_secure(AT(s1e3w, BIT(32) + 0x12345678));
    translate_with(stage1_tables(LARGE, 42));
    map(WINDOW, SCRATCH | AF | CACHED);
    note_secure(AT(s1e3w, WINDOW + 0xF678));
}

CASE(each_instruction_checks_its_own_rights,
     "ff00000081000980 ff00000081000980 81f 81f ff00000081000980 81f ff00000081000980 81f "
     "ff00000081000980 81f") {
    mmu_on();
    map(WINDOW, SCRATCH | AF | CACHED);
    map(WINDOW + PAGE, SCRATCH | OPEN | READ_ONLY | CACHED);
    go(NS_EL1);
    FOR(address, WINDOW, WINDOW + PAGE) {
        FOR(par, AT(s1e1r, address), AT(s1e1w, address), AT(s1e0r, address), AT(s1e0w, address)) {
            note_normal(par);
        }
    }
    go(EL2);
    note_normal(AT(s1e2r, WINDOW + PAGE));
    note_normal(AT(s1e2w, WINDOW + PAGE));
}

CASE(faults_are_only_recorded, "809 80b 80d 80f 817 807") {
    mmu_on();
    map(WINDOW, SCRATCH | CACHED);
    map(WINDOW + PAGE, BIT(40) | AF);
    go(S_EL1);
    FOR(address, BIT(39), BIT(32), WINDOW + 2 * MB, WINDOW + 2 * PAGE, WINDOW, WINDOW + PAGE) {
        note_secure(AT(s1e1r, address));
    }
}

CASE(a_table_makes_all_below_it_non_secure, "ff00000081000980 ff00000081000b80 ff00000081000b80") {
    mmu_on();
    map(WINDOW, SCRATCH | AF | CACHED);
    note_secure(AT(s1e1r, WINDOW));
    *entry(&stage1, WINDOW, 1) |= NS_TABLE;
    flush_tlbs();
    note_secure(AT(s1e1r, WINDOW));
    note_secure(AT(s1e3r, WINDOW));
}

CASE(both_stages,
     "ff00000200000980 ff00000081000980 ff00000081000980 a1f a0f 80d ff00000200000980 "
     "ff00000081000980 ff00000081000980 a1f a0f 80d ff00000200001980 ff00000200000980") {
    mmu_on();
    stage2_on();
    map_in(&stage1, 2, WINDOW, BIT(33) | OPEN | CACHED);
    map2(BIT(33), SCRATCH | AF | S2_READ | S2_CACHED);
    FOR(place, EL2, EL3_FOR_NS) {
        go(place);
        FOR(par, AT(s1e1w, WINDOW), AT(s12e1r, WINDOW), AT(s12e0r, WINDOW), AT(s12e1w, WINDOW),
            AT(s12e1r, WINDOW + PAGE), AT(s12e1r, WINDOW + 2 * MB)) {
            note_normal(par);
        }
    }
    go(NS_EL1);
    note_normal(AT(s1e1r, WINDOW + PAGE));
    go(EL3);
    note_secure(AT(s12e1w, WINDOW));
}

CASE(the_weaker_memory_type_wins, "ff 44 4 0 bb 44 4 0 44 44 4 0 4 4 4 0") {
    mmu_on();
    stage2_on();
    FOR(first, CACHED, WRITE_THROUGH, UNCACHED, POSTED_DEVICE) {
        FOR(second, S2_CACHED, S2_UNCACHED, S2_DEVICE, 0) {
            map(WINDOW, BIT(33) | AF | first);
            map2(BIT(33), SCRATCH | S2_OPEN | second);
            flush_tlbs();
            go(EL3_FOR_NS);
            note(AT(s12e1r, WINDOW) >> 56);
        }
    }
}

CASE(a_fault_on_the_guests_walk, "b0f b0f el2(920001c7,40000000,2000000)") {
    mmu_on();
    stage2_on();
    *entry(&stage1, WINDOW, 2) = BIT(33) | 3;
    *entry(&stage2, BIT(33), 3) = 0;
    go(EL2);
    note_normal(AT(s1e1r, WINDOW));
    note_normal(AT(s12e1r, WINDOW));
    go(NS_EL1);
    RUN("at s1e1r, x0", WINDOW, 0);
}

CASE(without_the_mmu, "81000800 801") {
    note(AT(s1e3r, SCRATCH + 0x123) & ~0x580);
    note(AT(s1e1w, BIT(40)));
}
