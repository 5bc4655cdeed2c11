// Alignment, exclusives, DC ZVA, and code that is written.
#include "mmu.h"

#define TRY(text, offset) RUN(text, 0, WINDOW + (offset))

static void start_at(uint64_t place) {
    mmu_on();
    map(WINDOW, SCRATCH | AF | CACHED);
    go(place);
    for (unsigned n = 0; n < 256; ++n) {
        REG8(WINDOW + n) = n;
    }
}

CASE(normal_memory_takes_any_alignment,
     "44434241403f3e3d 4241403f 4241403f3e3d3c3b 8786858483820000") {
    start_at(NS_EL1);
    note(TRY("ldr x0, [x1]", 61));
    note(TRY("ldp w2, w0, [x1]", 59));
    note(TRY("ldr q0, [x1]; mov x0, v0.d[1]", 51));
    note(TRY("stur wzr, [x1, #6]; ldr x0, [x1, #8]", 120));
}

CASE(alignment_can_be_enforced,
     "el1(96000021,40000001) el1(96000061,40000001) el1(96000021,40000002) el1(96000061,40000002) "
     "el1(96000021,40000004) el1(96000061,40000004) el1(96000021,40000008) 201 "
     "el2(96000021,40000001)") {
    start_at(NS_EL1);
    RAISE(sctlr_el1, SCTLR_A);
    TRY("ldrb w0, [x1]; ldrh w0, [x1]; strh w0, [x1]", 1);
    TRY("ldrh w0, [x1]; ldr w0, [x1]; str s0, [x1]", 2);
    TRY("ldr w0, [x1]; ldp w0, w2, [x1]; ldr x0, [x1]; stp x0, x2, [x1]", 4);
    TRY("ldp x0, x2, [x1]; ldr q0, [x1]", 8);
    go(EL2);
    note(TRY("ldrh w0, [x1]", 1));
    RAISE(sctlr_el2, SCTLR_A);
    TRY("ldrh w0, [x1]", 1);
}

CASE(exclusives_and_ordered_accesses_must_be_aligned,
     "el1(96000021,40000001) el1(96000021,40000001) el1(96000061,40000001) el1(96000021,40000004) "
     "el1(96000021,40000004) el1(96000021,40000004)") {
    start_at(S_EL1);
    TRY("ldxrh w0, [x1]; ldarh w0, [x1]; stlrh w0, [x1]", 1);
    TRY("ldaxr x0, [x1]; ldxp w0, w2, [x1]; ldar x0, [x1]", 4);
    TRY("ldar x0, [x1]", 8);
}

CASE(alignment_is_checked_before_translation, "el1(96000021,40001001)") {
    start_at(NS_EL1);
    TRY("ldxr x0, [x1]", PAGE + 1);
}

CASE(exclusive_pairs_succeed_once,
     "0 0 0 1 0 0 706050503030200 b0a09080f0e0d0c 1f1e1d1c1b1a1918 1716151413121110") {
    start_at(NS_EL1);
    note(TRY("ldxrb w2, [x1]; add w2, w2, #1; stxrb w0, w2, [x1]", 1));
    note(TRY("ldaxrh w2, [x1]; add w2, w2, #1; stlxrh w0, w2, [x1]", 2));
    note(TRY("ldxr w2, [x1]; add w2, w2, #1; stxr w0, w2, [x1]", 4));
    note(TRY("stxr w0, wzr, [x1]", 4));
    note(TRY("ldxp w2, w3, [x1]; stxp w0, w3, w2, [x1]", 8));
    note(TRY("ldaxp x2, x3, [x1]; stlxp w0, x3, x2, [x1]", 16));
    FOR(offset, 0, 8, 16, 24) { note(REG64(WINDOW + offset)); }
}

CASE(what_clears_the_monitor, "1 1 el1(56000000) 1 1 706050403020100") {
    start_at(NS_EL1);
    note(TRY("stxr w0, xzr, [x1]", 0));
    note(TRY("ldxr x2, [x1]; clrex; stxr w0, xzr, [x1]", 0));
    note(TRY("ldxr x2, [x1]; svc 0; stxr w0, xzr, [x1]", 0));
    note(TRY("ldxr x2, [x1]; add x3, x1, #128; ldxr x2, [x3]; stxr w0, xzr, [x1]", 0));
    note(REG64(WINDOW));
}

CASE(an_exclusive_store_needs_the_right_to_write, "el1(9600004f,40001000) 7 706050403020100") {
    start_at(NS_EL1);
    map(WINDOW + PAGE, SCRATCH | AF | CACHED | READ_ONLY);
    note(TRY("mov x0, #7; ldxr x2, [x1]; stxr w0, xzr, [x1]", PAGE));
    note(REG64(WINDOW));
}

CASE(zva_clears_its_block, "3f3e3d3c3b3a3938 0 0 8786858483828180") {
    start_at(NS_EL1);
    TRY("dc zva, x1", 64 + 13);
    FOR(offset, 56, 64, 120, 128) { note(REG64(WINDOW + offset)); }
}

static void note_class_and_status(struct Frame* frame) {
    note(syndrome_of(frame));
    note(GET(far_el1) & ~63UL);
    go_on(frame);
}

CASE(zva_faults_as_a_store, "9600004f 40001040 96000047 40002000") {
    start_at(NS_EL1);
    map(WINDOW + PAGE, SCRATCH | AF | CACHED | READ_ONLY);
    handler = note_class_and_status;
    TRY("dc zva, x1", PAGE + 64);
    TRY("dc zva, x1", 2 * PAGE);
}

CASE(zva_can_be_forbidden,
     "14 el1(6212dc08) 4 14 el1(6212dc08) 4 4 4 14 el2(6212dc08) 14 el2(6212dc08) 4") {
    mmu_on();
    FOR(step, 0, 1, 2) {
        RAISE(sctlr_el1, step > 0 ? SCTLR_DZE : 0);
        RAISE(hcr_el2, step > 1 ? HCR_TDZ : 0);
        FOR(place, NS_EL0, NS_EL1, S_EL0) {
            go(place);
            note(GET(dczid_el0));
            RUN("dc zva, x0", SCRATCH, 0);
        }
        go(EL3);
    }
}

CASE(written_code_runs_after_maintenance, "1 2 3 4") {
    start_at(NS_EL1);
    REG(WINDOW + 4) = RET;
    FOR(n, 1, 2, 3) {
        REG(WINDOW) = MOV_X0 | n << 5;
        MAINTAIN("dc cvau", WINDOW);
        MAINTAIN("ic ivau", WINDOW);
        note(jump(WINDOW, 0));
    }
    REG(WINDOW) = MOV_X0 | 4 << 5;
    MAINTAIN("dc cvac", WINDOW);
    DO("ic iallu; dsb sy; isb");
    note(jump(WINDOW, 0));
}

CASE(code_can_be_written_through_another_address, "1 2") {
    start_at(NS_EL1);
    map(WINDOW + 5 * PAGE, SCRATCH | AF | CACHED | READ_ONLY);
    REG(WINDOW + 4) = RET;
    FOR(n, 1, 2) {
        REG(WINDOW) = MOV_X0 | n << 5;
        MAINTAIN("dc cvau", WINDOW);
        DO("ic ialluis; dsb sy; isb");
        note(jump(WINDOW + 5 * PAGE, 0));
    }
}

ROUTINE(patch_the_next, "adr x2, 1f; add x2, x2, x1; str w0, [x2]; dc cvau, x2; dsb sy\n"
                        "adr x2, 1f; ic ivau, x2; dsb sy; isb; 1: mov x0, #0")

CASE(code_can_patch_what_follows_it, "1 2") {
    mmu_on();
    map_in(&stage1, 2, WINDOW, RAM | AF | CACHED);
    FOR(n, 1, 2) { note(patch_the_next(MOV_X0 | n << 5, WINDOW - RAM)); }
}
