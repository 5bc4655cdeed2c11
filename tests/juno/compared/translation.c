// Stage 1: the shapes of tables, and the faults of a walk.
#include "mmu.h"

#define TOP(bits) (~0UL << (bits))
#define PAGE_OF(n) (frame(n) | OPEN | UNCACHED)

static void note_frame(uint64_t address) { note(load(address + 8, 0)); }

static void at_each_level(uint64_t address) {
    FOR(place, EL3, EL2, S_EL1, NS_EL0) {
        go(place);
        note_frame(address);
    }
    go(EL3);
}

CASE(pages_and_blocks, "1 1 1 1 2 2 2 2 3 3 3 3") {
    mmu_on();
    map(WINDOW + PAGE, PAGE_OF(1));
    map_in(&stage1, 2, WINDOW + 2 * MB, PAGE_OF(0));
    map_in(&stage1, 1, 0x7FC0000000, RAM | OPEN | UNCACHED);
    at_each_level(WINDOW + PAGE);
    at_each_level(WINDOW + 2 * MB + frame(2) - SCRATCH);
    at_each_level(0x7FC0000000 + frame(3) - RAM);
}

CASE(large_pages_and_blocks, "1 1 1 1 f1 f1 f1 f1 3 3 3 3") {
    translate_with(stage1_tables(LARGE, 42));
    map(WINDOW + 64 * KB, PAGE_OF(1));
    map_in(&stage1, 2, 0x3FFE0000000, RAM | OPEN | UNCACHED);
    REG64(frame(1) + 0xF008) = 0xF1;
    at_each_level(WINDOW + 64 * KB);
    at_each_level(WINDOW + 64 * KB + 0xF000);
    at_each_level(0x3FFE0000000 + frame(3) - RAM);
}

// The last page of each size of address space, and the first beyond it.
static void try_size(unsigned granule, unsigned bits) {
    translate_with(stage1_tables(granule, bits));
    map(BIT(bits) - BIT(granule), PAGE_OF(bits));
    FOR(place, NS_EL1, EL3) {
        go(place);
        note_frame(BIT(bits) - BIT(granule));
    }
    note_frame(BIT(bits));
}

CASE(sizes_with_small_pages, "20 20 el3(96000004,100000008) bad 24 24 el3(96000004,1000000008) bad "
                             "27 27 el3(96000004,8000000008) bad 28 28 el3(96000004,10000000008) "
                             "bad 30 30 el3(96000004,1000000000008) bad") {
    FOR(bits, 32, 36, 39, 40, 48) { try_size(SMALL, bits); }
}

CASE(sizes_with_large_pages, "20 20 el3(96000004,100000008) bad 2b 2b el3(96000004,80000000008) "
                             "bad 30 30 el3(96000004,1000000000008) bad") {
    FOR(bits, 32, 43, 48) { try_size(LARGE, bits); }
}

CASE(the_upper_half,
     "19 c el1(96000004,fffffffffdfff008) bad 1f c el1(96000004,ffffffff7ffff008) bad 30 c "
     "el1(96000004,fffefffffffff008) bad 1d 10 el1(96000004,ffffffffdffff008) bad 30 10 "
     "el1(96000004,fffefffffffff008) bad el3(96000004,ffffffffffff0008) bad") {
    mmu_on();
    FOR(shape, SMALL << 8 | 25, SMALL << 8 | 31, SMALL << 8 | 48, LARGE << 8 | 29,
        LARGE << 8 | 48) {
        const unsigned granule = shape >> 8, bits = shape & 0xFF;
        const struct Tables upper =
            empty_tables(granule, bits, 3 - (bits - granule - 1) / (granule - 3));
        map_in(&upper, 3, TOP(bits), PAGE_OF(bits));
        map_in(&upper, 3, TOP(granule), PAGE_OF(granule));
        upper_half(upper);
        go(NS_EL1);
        note_frame(TOP(bits));
        note_frame(TOP(granule));
        note_frame(TOP(bits) - PAGE);
        go(EL3);
    }
    note_frame(TOP(LARGE));
}

CASE(code_runs_in_the_upper_half, "el1(56000001) ffffff8000000010 ffffff8000000018") {
    mmu_on();
    const struct Tables upper = empty_tables(SMALL, 39, 1);
    map_in(&upper, 3, TOP(39), frame(1) | AF | UNCACHED);
    REG(frame(1) + 0x10) = 0x10000000; // adr x0, .
    REG(frame(1) + 0x14) = 0xD4000021; // svc 1
    REG(frame(1) + 0x18) = RET;
    upper_half(upper);
    go(NS_EL1);
    note(jump(TOP(39) + 0x10, 0));
    note(GET(elr_el1));
}

CASE(a_half_can_be_disabled, "el1(96000004,ffffff8081010008) bad 1 9") {
    mmu_on();
    upper_half(stage1);
    RAISE(tcr_el1, TCR_EPD1);
    flush_tlbs();
    go(NS_EL1);
    note_frame(TOP(39) + frame(1));
    LOWER(tcr_el1, TCR_EPD1);
    note_frame(TOP(39) + frame(1));
    go(EL3_FOR_NS);
    RAISE(tcr_el1, TCR_EPD0);
    flush_tlbs();
    note(AT(s1e1r, SCRATCH) & 0x7F);
}

CASE(translation_faults_name_their_level,
     "el1(96000004,8000000000) el1(96000044,8000000008) el1(86000004,8000000010) "
     "el1(96000005,100000000) el1(96000045,100000008) el1(86000005,100000010) "
     "el1(96000006,40200000) el1(96000046,40200008) el1(86000006,40200010) el1(96000007,40001000) "
     "el1(96000047,40001008) el1(86000007,40001010)") {
    translate_with(stage1_tables(SMALL, 48));
    map(WINDOW, PAGE_OF(1));
    go(S_EL1);
    FOR(address, BIT(39), BIT(32), WINDOW + 2 * MB, WINDOW + PAGE) {
        load(address, 0);
        store(address + 8, 0);
        jump(address + 16, 0);
    }
}

CASE(
    faults_go_to_the_level_that_translates,
    "el3(96000045,40000000) el3(86000005,40000000) el1(96000045,40000000) el1(86000005,40000000) "
    "el1(92000045,40000000) el1(82000005,40000000) el2(96000045,40000000) el2(86000005,40000000) "
    "el1(96000045,40000000) el1(86000005,40000000) el1(92000045,40000000) el1(82000005,40000000)") {
    mmu_on();
    FOR(place, EVERYWHERE) {
        go(place);
        store(WINDOW, 0);
        jump(WINDOW, 0);
    }
}

CASE(reserved_descriptors_fault, "el3(96000007,40000008) bad el3(96000007,40001008) bad") {
    translate_with(stage1_tables(SMALL, 48));
    *entry(&stage1, WINDOW, 3) = PAGE_OF(1) | 1;
    *entry(&stage1, WINDOW + PAGE, 3) = PAGE_OF(1) | 2;
    FOR(address, WINDOW, WINDOW + PAGE) { note_frame(address); }
}

CASE(the_access_flag,
     "el1(9600004b,40000000) el1(8600000b,40000000) el1(9600000a,40200008) bad 1") {
    mmu_on();
    map(WINDOW, frame(1) | READ_ONLY | UNCACHED);
    map_in(&stage1, 2, WINDOW + 2 * MB, frame(0) | UNCACHED);
    go(NS_EL1);
    store(WINDOW, 0);
    jump(WINDOW, 0);
    note_frame(WINDOW + 2 * MB);
    *entry(&stage1, WINDOW, 3) |= AF; // no TLB may hold what faulted
    SYNC();
    note_frame(WINDOW);
}

CASE(address_size_faults, "el3(96000003,40000008) bad el3(96000002,40200008) bad "
                          "el1(96000003,40001008) bad el1(96000000,ffffff8000000008) bad") {
    mmu_on();
    map(WINDOW, BIT(40) | OPEN);
    map(WINDOW + PAGE, BIT(32) | OPEN);
    *entry(&stage1, WINDOW + 2 * MB, 2) = BIT(44) | 3;
    FOR(address, WINDOW, WINDOW + 2 * MB) { note_frame(address); }
    upper_half(stage1);
    LOWER(tcr_el1, 7UL << 32);
    RAISE(ttbr1_el1, BIT(32));
    flush_tlbs();
    go(NS_EL1);
    FOR(address, WINDOW + PAGE, TOP(39)) { note_frame(address); }
}

CASE(without_the_mmu_an_address_must_be_physical,
     "el3(96000000,10081010008) bad el2(96000000,10081010008) bad el1(96000000,10081010008) bad "
     "el1(86000000,800000000000)") {
    FOR(place, EL3, EL2, NS_EL1) {
        go(place);
        note_frame(BIT(40) + frame(1));
    }
    jump(BIT(47), 0);
}

CASE(tags_are_ignored_on_request,
     "el3(96000004,5a00000081010008) bad el2(96000004,5a00000081010008) bad "
     "el1(96000004,5a00000081010008) bad el1(92000004,5a00000081010008) bad 1 1 1 1 "
     "el1(96000005,5a00000040000008) bad el1(96000004,a5ffff8081020008) bad 2") {
    const uint64_t tag = 0x5AUL << 56, tagged = tag + frame(1);
    mmu_on();
    upper_half(stage1);
    at_each_level(tagged);
    RAISE(tcr_el1, TCR_TBI0);
    RAISE(tcr_el2, TCR_TBI);
    RAISE(tcr_el3, TCR_TBI);
    flush_tlbs();
    at_each_level(tagged);
    go(NS_EL1);
    note_frame(tag + WINDOW);
    note_frame((TOP(39) ^ tag) + frame(2));
    RAISE(tcr_el1, TCR_TBI1);
    DO("tlbi vmalle1; dsb sy; isb");
    note_frame((TOP(39) ^ tag) + frame(2));
}

CASE(a_branch_drops_its_tag, "0 0") {
    mmu_on();
    RAISE(tcr_el1, TCR_TBI0);
    flush_tlbs();
    go(NS_EL1);
    note(RUN("adr x2, 1f; orr x0, x0, x2; br x0; 1: adr x0, .", 0x5AUL << 56, 0) >> 32);
    note(RUN("adr x2, 1f; orr x0, x0, x2; msr elr_el1, x0; msr spsr_el1, x1; eret; 1: adr x0, .",
             0x5AUL << 56, PSR_MASKS) >>
         32);
}

CASE(an_access_that_straddles_pages,
     "d65f03c0112233 el1(9600004f,40001000) el1(96000007,40002000) el1(96000007,40002000) 40001ff8 "
     "el1(9600004f,40001000) 40000ff0") {
    mmu_on();
    map(WINDOW, PAGE_OF(2));
    map(WINDOW + PAGE, PAGE_OF(1) | READ_ONLY);
    REG64(frame(2) + PAGE - 8) = 0x1122334455667788;
    go(NS_EL1);
    note(load(WINDOW + PAGE - 3, 0));
    store(WINDOW + PAGE - 3, 0);
    load(WINDOW + 2 * PAGE - 1, 0);
    note(RUN("ldp x2, x3, [x0], #16", WINDOW + 2 * PAGE - 8, 0));
    note(RUN("str q0, [x0, #8]!", WINDOW + PAGE - 16, 0));
}

CASE(code_runs_off_its_page, "el1(86000007,40001000) 2") {
    mmu_on();
    map(WINDOW, frame(1) | AF | UNCACHED);
    REG(frame(1) + PAGE - 8) = MOV_X0 | 1 << 5;
    REG(frame(1) + PAGE - 4) = 0x91000400; // add x0, x0, #1
    go(NS_EL1);
    note(jump(WINDOW + PAGE - 8, 0));
}

CASE(the_contiguous_hint_changes_nothing, "9 0 f") {
    mmu_on();
    for (unsigned n = 0; n < 16; ++n) {
        map(WINDOW + n * PAGE, (SCRATCH + n * PAGE) | AF | UNCACHED | CONTIGUOUS | 15UL << 55);
        REG64(SCRATCH + n * PAGE + 8) = n;
    }
    FOR(n, 9, 0, 15) { note_frame(WINDOW + n * PAGE); }
}

CASE(external_aborts, "96000010 40000000 86000010 96000017 40200000 86000017") {
    mmu_on();
    map(WINDOW, nowhere | AF | UNCACHED);
    *entry(&stage1, WINDOW + 2 * MB, 2) = nowhere | 3;
    handler = go_on;
    FOR(address, WINDOW, WINDOW + 2 * MB) {
        enum { KIND = BIT(9) }; // which QEMU does not give for walks
        go(NS_EL1);
        load(address, 0);
        note(GET(esr_el1) & ~KIND);
        note(GET(far_el1));
        jump(address, 0);
        note(GET(esr_el1) & ~KIND);
    }
}
