// Stage 2: its tables, its faults, and what they tell a hypervisor.
#include "mmu.h"

#define PAGE_OF(n) (frame(n) | S2_OPEN | S2_UNCACHED)
#define GUEST_PAGE(address) ((address) | AF | UNCACHED)

static void note_frame(uint64_t address) { note(load(address + 8, 0)); }

CASE(only_the_normal_worlds_guests_are_translated, "0 0 0 0 20 20 0") {
    stage2_on();
    map_in(&stage2, 2, SCRATCH, PAGE_OF(32));
    flush_tlbs();
    frame(0);
    FOR(place, EVERYWHERE) {
        go(place);
        note_frame(SCRATCH);
    }
    go(EL2);
    LOWER(hcr_el2, HCR_VM);
    DO("tlbi vmalls12e1; dsb sy");
    go(NS_EL1);
    note_frame(SCRATCH);
}

CASE(pages_and_blocks_of_both_stages, "1 2 el2(93c08007,40002008,2000020) bad 3") {
    mmu_on();
    stage2_on();
    map_in(&stage1, 2, WINDOW, GUEST_PAGE(BIT(33)));
    map2(BIT(33), PAGE_OF(1));
    map2(BIT(33) + PAGE, PAGE_OF(2));
    map(WINDOW + 2 * MB, GUEST_PAGE(BIT(34) + frame(3) - RAM));
    map_in(&stage2, 1, BIT(34), RAM | S2_OPEN | S2_UNCACHED);
    go(NS_EL1);
    FOR(offset, 0, PAGE, 2 * PAGE, 2 * MB) { note_frame(WINDOW + offset); }
}

CASE(the_stages_granules_may_differ, "1 el2(93c08007,40000008,2000000) bad 2") {
    translate_with(stage1_tables(LARGE, 42));
    stage2_on();
    map(WINDOW, GUEST_PAGE(BIT(33)));
    map2(BIT(33) + PAGE, PAGE_OF(1));
    go(NS_EL1);
    FOR(offset, PAGE, 0) { note_frame(WINDOW + offset); }
    go(EL3);
    mmu_on();
    confine_with(stage2_tables(LARGE, 40, 2));
    map2(BIT(33), PAGE_OF(2));
    go(NS_EL1);
    note_frame(WINDOW);
}

CASE(concatenated_tables,
     "28 el2(93c08005,8020000008,80200000) bad 20 el2(93c08006,a0000008,a00000) bad 22 "
     "el2(93c08006,220000008,2200000) bad 20 el2(93c08006,a0000008,a00000) bad 24 "
     "el2(93c08006,820000008,8200000) bad") {
    static const uint8_t shapes[][3] = {
        {SMALL, 40, 1}, {SMALL, 32, 2}, {SMALL, 34, 2}, {SMALL, 32, 1}, {LARGE, 36, 2}};
    EACH(shape, shapes) {
        const unsigned granule = (*shape)[0], bits = (*shape)[1];
        confine_with(stage2_tables(granule, bits, (*shape)[2]));
        map2(BIT(bits) - BIT(granule), PAGE_OF(bits));
        go(NS_EL1);
        note_frame(BIT(bits) - BIT(granule));
        note_frame(BIT(bits - 1) + BIT(29));
        go(EL3);
    }
}

CASE(stage2_faults_name_their_level,
     "el2(93c08005,100000008,1000000) el2(82000005,100000000,1000000) "
     "el2(93c08006,40200008,402000) el2(82000006,40200000,402000) el2(93c08007,40001008,400010) "
     "el2(82000007,40001000,400010) el2(93c0800b,40000008,400000) el2(8200000b,40000000,400000) "
     "el2(93c08003,40002008,400020) el2(82000003,40002000,400020)") {
    stage2_on();
    map2(WINDOW, frame(1) | S2_READ | S2_UNCACHED);
    map2(WINDOW + 2 * PAGE, BIT(40) | S2_OPEN);
    go(NS_EL0);
    FOR(address, BIT(32), WINDOW + 2 * MB, WINDOW + PAGE, WINDOW, WINDOW + 2 * PAGE) {
        load(address + 8, 0);
        jump(address, 0);
    }
}

CASE(stage2_permissions, "NS_EL1: --x r-x -wx rwx --- r-- -w- rw- NS_EL0: --x r-x -wx rwx --- r-- "
                         "-w- rw- el2(93c1804f,40001000) el2(8200000f,40007000)") {
    stage2_on();
    for (unsigned n = 0; n < 8; ++n) {
        map2(WINDOW + n * PAGE, frame(1) | AF | S2_UNCACHED | n % 4 * S2_READ | n / 4 * XN);
    }
    FOR(place, NS_EL1, NS_EL0) {
        go(place);
        say_place(place);
        for (unsigned n = 0; n < 8; ++n) {
            note_access(WINDOW + n * PAGE);
        }
    }
    store(WINDOW + PAGE, 0);
    jump(WINDOW + 7 * PAGE, 0);
}

CASE(stage1_faults_come_first,
     "el1(9600004f,40000010) el2(93c08005,40000010,2000000) el1(96000007,40001000)") {
    mmu_on();
    stage2_on();
    map(WINDOW, GUEST_PAGE(BIT(33)) | READ_ONLY);
    go(NS_EL1);
    store(WINDOW + 0x10, 0);
    load(WINDOW + 0x10, 0);
    load(WINDOW + PAGE, 0);
}

// The guest's last table for WINDOW is at BIT(33) of its own memory.
static uint64_t hide_table(void) {
    mmu_on();
    stage2_on();
    map(WINDOW, GUEST_PAGE(frame(1)));
    const uint64_t table = (uint64_t)entry(&stage1, WINDOW, 3);
    *entry(&stage1, WINDOW, 2) = BIT(33) | 3;
    return table;
}

static void walk_with(uint64_t descriptor) {
    *entry(&stage2, BIT(33), 3) = descriptor;
    flush_tlbs();
    go(NS_EL1);
    note_frame(WINDOW);
    jump(WINDOW, 0);
    go(EL3);
}

CASE(a_guests_walk_is_translated,
     "1 el2(92000087,40000008,2000000) bad el2(82000087,40000000,2000000) "
     "el2(9200008f,40000008,2000000) bad el2(8200008f,40000000,2000000)") {
    const uint64_t table = hide_table();
    walk_with(table | AF | S2_READ | S2_UNCACHED | XN | 3);
    walk_with(0);
    walk_with(table | AF | S2_WRITE | S2_UNCACHED | 3);
}

CASE(walks_in_devices_can_be_forbidden,
     "1 el2(9200008f,40000008,2000000) bad el2(8200008f,40000000,2000000)") {
    const uint64_t table = hide_table();
    walk_with(table | S2_OPEN | S2_DEVICE | 3);
    RAISE(hcr_el2, HCR_PTW);
    walk_with(table | S2_OPEN | S2_DEVICE | 3);
}

static void note_syndrome(struct Frame* frame) {
    note(syndrome_of(frame));
    go_on(frame);
}

#define TRY(text) RUN(text, 0, WINDOW)

static void enter_an_empty_guest(void) {
    stage2_on();
    handler = note_syndrome;
    go(NS_EL1);
}

CASE(syndromes_of_loads, "93020005 93430005 93840005 93de8005 93df8005 signed 93220005 93228005 "
                         "93620005 93628005 93a28005 others 93820005 93c3c005 93034005") {
    enter_an_empty_guest();
    TRY("ldrb w2, [x1]; ldrh w3, [x1, #2]; ldr w4, [x1, x0]; ldr x30, [x1]; ldur xzr, [x1, #8]");
    say("signed");
    TRY("ldrsb w2, [x1]; ldrsb x2, [x1]; ldrsh w2, [x1]; ldrsh x2, [x1]; ldrsw x2, [x1]");
    say("others");
    TRY("ldtr w2, [x1]; ldar x3, [x1]; ldarb w3, [x1]");
}

CASE(syndromes_of_stores, "93020045 935f0045 93910045 93dd8045 93c28045 93c3c045 93434045") {
    enter_an_empty_guest();
    TRY("strb w2, [x1]; strh wzr, [x1]; str w17, [x1, x0, lsl #2]; str x29, [x1]; sttr x2, [x1]");
    TRY("stlr x3, [x1]; stlrh w3, [x1]");
}

CASE(accesses_without_a_syndrome,
     "92000005 92000045 92000005 92000045 92000005 92000005 92000045 92000005") {
    enter_an_empty_guest();
    TRY("ldp x2, x3, [x1]; stp w2, w3, [x1]; ldr x2, [x1], #8; str x2, [x1, #8]!; ldxr x2, [x1]");
    TRY("ldr d0, [x1]; str q0, [x1]; ld1 {v0.4s}, [x1]; prfm pldl1keep, [x1]");
}

static void map_on_demand(struct Frame* fault) {
    const uint64_t page = GET(hpfar_el2) << 8;
    note(page);
    map2(page, PAGE_OF(fault->x[1]++));
}

CASE(a_faulting_access_can_be_run_again, "200000000 200001000 d65f13c0 200005000 4000500f") {
    mmu_on();
    stage2_on();
    map_in(&stage1, 2, WINDOW, GUEST_PAGE(BIT(33)));
    REG64(frame(1) + PAGE - 8) = 0x1000;
    handler = map_on_demand;
    go(NS_EL1);
    note(RUN("ldp x0, x2, [x0]; add x0, x0, x2", WINDOW + PAGE - 8, 1));
    note(RUN("ldr x2, [x0, #8]!; add x0, x0, x2", WINDOW + 5 * PAGE, 7));
}

CASE(default_cacheability_turns_stage2_on, "100000000d65f03") {
    stage2_on();
    map2(WINDOW, frame(1) | S2_OPEN | S2_UNCACHED);
    map_in(&stage2, 2, RAM + 2 * MB, (RAM + 2 * MB) | S2_OPEN | S2_UNCACHED);
    SET(hcr_el2, HCR_RW | HCR_DC);
    flush_tlbs();
    go(NS_EL1);
    note(load(WINDOW + 1, 0));
}
