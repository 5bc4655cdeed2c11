// After maintenance, and under another ASID or VMID, the new mapping holds.
#include "mmu.h"

#define ASID(n) ((uint64_t)(n) << 48)
#define PAGE_OF(n) (frame(n) | OPEN | UNCACHED | NOT_GLOBAL)

static unsigned next = 1;

static void note_frame(uint64_t address) { note(load(address + 8, 0)); }

#define AFTER(instruction, operand)                                                                \
    (load(WINDOW, 0), map(WINDOW, PAGE_OF(next++)), RUN(instruction "; dsb sy; isb", operand, 0),  \
     note_frame(WINDOW))

static void start_at(uint64_t place) {
    mmu_on();
    map(WINDOW, PAGE_OF(0));
    RAISE(ttbr0_el1, ASID(5));
    go(place);
}

static void each_for_el1(void) {
    AFTER("tlbi vmalle1", 0);
    AFTER("tlbi vmalle1is", 0);
    AFTER("tlbi vae1, x0", ASID(5) | WINDOW >> 12);
    AFTER("tlbi vae1is, x0", ASID(5) | WINDOW >> 12);
    AFTER("tlbi vale1, x0", ASID(5) | WINDOW >> 12);
    AFTER("tlbi vale1is, x0", ASID(5) | WINDOW >> 12);
    AFTER("tlbi vaae1, x0", WINDOW >> 12);
    AFTER("tlbi vaae1is, x0", WINDOW >> 12);
    AFTER("tlbi vaale1, x0", WINDOW >> 12);
    AFTER("tlbi vaale1is, x0", WINDOW >> 12);
    AFTER("tlbi aside1, x0", ASID(5));
    AFTER("tlbi aside1is, x0", ASID(5));
}

CASE(maintenance_in_el1, "1 2 3 4 5 6 7 8 9 a b c d e f 10 11 12 13 14 15 16 17 18") {
    start_at(S_EL1);
    each_for_el1();
    go(NS_EL1);
    DO("tlbi vmalle1; dsb sy");
    each_for_el1();
}

CASE(maintenance_in_el2_and_el3, "1 2 3 4 5 6 7 8 9 a b c") {
    start_at(EL2);
    AFTER("tlbi alle2", 0);
    AFTER("tlbi alle2is", 0);
    AFTER("tlbi vae2, x0", WINDOW >> 12);
    AFTER("tlbi vae2is, x0", WINDOW >> 12);
    AFTER("tlbi vale2, x0", WINDOW >> 12);
    AFTER("tlbi vale2is, x0", WINDOW >> 12);
    go(EL3);
    AFTER("tlbi alle3", 0);
    AFTER("tlbi alle3is", 0);
    AFTER("tlbi vae3, x0", WINDOW >> 12);
    AFTER("tlbi vae3is, x0", WINDOW >> 12);
    AFTER("tlbi vale3, x0", WINDOW >> 12);
    AFTER("tlbi vale3is, x0", WINDOW >> 12);
}

#define FOR_THE_GUEST(instructions)                                                                \
    (go(EL2), map2(BIT(33), frame(next++) | S2_OPEN | S2_UNCACHED),                                \
     RUN(instructions "; dsb sy", BIT(33) >> 12, 0), go(NS_EL1), note_frame(WINDOW))

CASE(maintenance_of_stage2, "1 2 3 4 5 6 7") {
    mmu_on();
    stage2_on();
    RAISE(vttbr_el2, ASID(3));
    map(WINDOW, BIT(33) | AF | UNCACHED);
    FOR_THE_GUEST("nop");
    FOR_THE_GUEST("tlbi vmalls12e1");
    FOR_THE_GUEST("tlbi vmalls12e1is");
    FOR_THE_GUEST("tlbi alle1");
    FOR_THE_GUEST("tlbi alle1is");
    FOR_THE_GUEST("tlbi ipas2e1, x0; dsb sy; tlbi vmalle1");
    FOR_THE_GUEST("tlbi ipas2le1is, x0; dsb sy; tlbi vmalle1is");
}

CASE(any_address_of_a_block_or_large_page_will_do, "20 40 1 2") {
    mmu_on();
    FOR(n, 32, 64) {
        map_in(&stage1, 2, WINDOW, PAGE_OF(n));
        MAINTAIN("tlbi vae3", (WINDOW + MB) >> 12);
        note_frame(WINDOW);
    }
    translate_with(stage1_tables(LARGE, 42));
    FOR(n, 1, 2) {
        REG64(frame(n) + 0x5008) = n;
        map(WINDOW, PAGE_OF(n));
        MAINTAIN("tlbi vae3", WINDOW >> 12);
        note_frame(WINDOW + 0x5000);
    }
}

CASE(a_global_page_of_the_upper_half_goes_under_any_asid, "1 2") {
    const uint64_t address = ~0UL << 39 | WINDOW;
    mmu_on();
    upper_half(stage1);
    go(NS_EL1);
    FOR(n, 1, 2) {
        map(WINDOW, PAGE_OF(n) & ~NOT_GLOBAL);
        MAINTAIN("tlbi vae1", ASID(9) | (address >> 12 & (BIT(44) - 1)));
        note_frame(address);
    }
}

CASE(code_follows_its_mapping, "1 2 1 el1(8600000f,40000010)") {
    mmu_on();
    go(NS_EL1);
    FOR(n, 1, 2, 1) {
        REG(frame(n) + 0x10) = MOV_X0 | n << 5;
        REG(frame(n) + 0x14) = RET;
        map(WINDOW, frame(n) | AF | UNCACHED);
        MAINTAIN("tlbi vaae1", WINDOW >> 12);
        note(jump(WINDOW + 0x10, 0));
    }
    *entry(&stage1, WINDOW, 3) |= PXN;
    MAINTAIN("tlbi vaae1", WINDOW >> 12);
    jump(WINDOW + 0x10, 0);
}

// Each has its own data and code at WINDOW.
static uint64_t space(unsigned n) {
    const struct Tables tables = stage1_tables(SMALL, 39);
    REG(frame(n) + 0x10) = MOV_X0 | n << 5;
    REG(frame(n) + 0x14) = RET;
    map_in(&tables, 3, WINDOW, PAGE_OF(n) | READ_ONLY);
    return (uint64_t)tables.root;
}

static void note_data_and_code(void) { note(load(WINDOW + 8, 0) << 4 | jump(WINDOW + 0x10, 0)); }

CASE(asids_keep_spaces_apart, "11 22 33 11 33 22") {
    const uint64_t spaces[] = {space(1) | ASID(1), space(2) | ASID(2), space(3) | ASID(0x101)};
    mmu_on();
    RAISE(tcr_el1, TCR_AS);
    go(NS_EL1);
    FOR(n, 0, 1, 2, 0, 2, 1) {
        SET(ttbr0_el1, spaces[n]);
        note_data_and_code();
    }
}

CASE(the_asid_can_come_from_ttbr1, "11 22 11") {
    const uint64_t spaces[] = {space(1), space(2)};
    mmu_on();
    RAISE(tcr_el1, TCR_A1);
    FOR(n, 0, 1, 0) {
        SET(ttbr0_el1, spaces[n]);
        SET(ttbr1_el1, ASID(n + 1));
        go(NS_EL1);
        note_data_and_code();
        go(EL3);
    }
}

CASE(worlds_and_levels_need_no_maintenance, "11 22 33 44 11 22") {
    const uint64_t secure = space(1), normal = space(2);
    mmu_on();
    SET(ttbr0_el2, space(3));
    SET(ttbr0_el3, space(4));
    flush_tlbs();
    FOR(place, S_EL1, NS_EL1, EL2, EL3, S_EL0, NS_EL0) {
        SET(ttbr0_el1, place & SCR_NS ? normal : secure);
        go(place);
        note_data_and_code();
        go(EL3);
    }
}

CASE(vmids_keep_guests_apart, "11 22 11 22") {
    uint64_t guests[2];
    space(1);
    space(2);
    FOR(n, 0, 1) {
        confine_with(stage2_tables(SMALL, 39, 1));
        map2(WINDOW, frame(n + 1) | S2_OPEN | S2_UNCACHED);
        guests[n] = (uint64_t)stage2.root | ASID(n + 1);
    }
    FOR(n, 0, 1, 0, 1) {
        go(EL2);
        SET(vttbr_el2, guests[n]);
        go(NS_EL1);
        note_data_and_code();
    }
}
