// Stage 1: who may read, write and execute.
#include "mmu.h"

static const uint64_t rights[] = {0, USER, READ_ONLY, READ_ONLY | USER};

// Four pages, one for each value of AP.
static void note_pages(uint64_t place, uint64_t page_bits, uint64_t table_bits) {
    static uint64_t base = WINDOW;
    base += 2 * MB;
    for (unsigned n = 0; n < COUNT(rights); ++n) {
        map(base + n * PAGE, frame(1) | AF | UNCACHED | rights[n] | page_bits);
    }
    *entry(&stage1, base, 2) |= table_bits;
    flush_tlbs();
    go(place);
    say_place(place);
    for (unsigned n = 0; n < COUNT(rights); ++n) {
        note_access(base + n * PAGE);
    }
    go(EL3);
}

static void everywhere(uint64_t page_bits, uint64_t table_bits) {
    mmu_on();
    FOR(place, NS_EL0, NS_EL1, S_EL1) { note_pages(place, page_bits, table_bits); }
    if (!(page_bits & PXN) && !(table_bits & (PXN_TABLE | NO_USER_TABLE))) {
        FOR(place, EL2, EL3) { note_pages(place, page_bits | USER, table_bits); }
    }
}

CASE(access_permissions, "NS_EL0: --x rwx --x r-x NS_EL1: rwx rw- r-x r-x S_EL1: rwx rw- r-x r-x "
                         "EL2: rwx rwx r-x r-x EL3: rwx rwx r-x r-x") {
    everywhere(0, 0);
}
CASE(execute_never, "NS_EL0: --- rw- --- r-- NS_EL1: rwx rw- r-x r-x S_EL1: rwx rw- r-x r-x EL2: "
                    "rw- rw- r-- r-- EL3: rw- rw- r-- r--") {
    everywhere(XN, 0);
}
CASE(privileged_execute_never,
     "NS_EL0: --x rwx --x r-x NS_EL1: rw- rw- r-- r-- S_EL1: rw- rw- r-- r--") {
    everywhere(PXN, 0);
}
CASE(
    a_table_can_forbid_execution,
    "NS_EL0: --- rw- --- r-- NS_EL1: rwx rw- r-x r-x S_EL1: rwx rw- r-x r-x EL2: rw- rw- r-- r-- "
    "EL3: rw- rw- r-- r-- NS_EL0: --x rwx --x r-x NS_EL1: rw- rw- r-- r-- S_EL1: rw- rw- r-- r--") {
    everywhere(0, XN_TABLE);
    everywhere(0, PXN_TABLE);
}
CASE(a_table_can_forbid_writes, "NS_EL0: --x r-x --x r-x NS_EL1: r-x r-x r-x r-x S_EL1: r-x r-x "
                                "r-x r-x EL2: r-x r-x r-x r-x EL3: r-x r-x r-x r-x") {
    everywhere(0, READ_ONLY_TABLE);
}
CASE(a_table_can_shut_out_el0,
     "NS_EL0: --x --x --x --x NS_EL1: rwx rwx r-x r-x S_EL1: rwx rwx r-x r-x") {
    everywhere(0, NO_USER_TABLE);
}

CASE(writable_means_not_executable_on_request,
     "NS_EL0: --x rw- --x r-x NS_EL1: rw- rw- r-x r-x S_EL1: rw- rw- r-x r-x EL2: rw- rw- r-x r-x "
     "EL3: rw- rw- r-x r-x") {
    RAISE(sctlr_el1, SCTLR_WXN);
    RAISE(sctlr_el2, SCTLR_WXN);
    RAISE(sctlr_el3, SCTLR_WXN);
    everywhere(0, 0);
}

CASE(limits_add_up_over_levels, "r-- r-x r--") {
    translate_with(stage1_tables(SMALL, 48));
    map(BIT(39), frame(1) | OPEN | UNCACHED);
    *entry(&stage1, BIT(39), 0) |= READ_ONLY_TABLE;
    *entry(&stage1, BIT(39), 1) |= XN_TABLE;
    flush_tlbs();
    FOR(place, S_EL0, S_EL1, EL3) {
        go(place);
        note_access(BIT(39));
    }
}

CASE(permission_faults_name_their_level,
     "el1(9200000f,40000000) el1(9200004f,40000000) el1(8200000f,40000000) el1(9200000e,40200000) "
     "el1(9200004e,40200000) el1(8200000e,40200000) el1(9200000d,100000000) "
     "el1(9200004d,100000000) el1(8200000d,100000000)") {
    mmu_on();
    map(WINDOW, frame(1) | AF | UNCACHED | XN);
    map_in(&stage1, 2, WINDOW + 2 * MB, SCRATCH | AF | UNCACHED | XN);
    map_in(&stage1, 1, BIT(32), RAM | AF | UNCACHED | XN);
    go(NS_EL0);
    FOR(address, WINDOW, WINDOW + 2 * MB, BIT(32)) {
        load(address, 0);
        store(address, 0);
        jump(address, 0);
    }
}

CASE(unprivileged_accesses,
     "NS_EL1: 1 el1(9600000f,40000008) bad 2 el1(9600004f,40000010) S_EL0: el1(9200000f,40000008) "
     "bad el1(9200000f,40000008) bad 2 el1(9200004f,40000010) EL2: 1 1 2 EL3: 1 1 2") {
    mmu_on();
    map(WINDOW, frame(1) | AF | UNCACHED);
    map(WINDOW + PAGE, frame(2) | OPEN | READ_ONLY | UNCACHED);
    FOR(place, NS_EL1, S_EL0, EL2, EL3) {
        go(place);
        say_place(place);
        note(load(WINDOW + 8, 0));
        note(RUN("ldtr x0, [x1, #8]", UNREAD, WINDOW));
        note(RUN("ldtrsb w0, [x1, #8]", UNREAD, WINDOW + PAGE));
        RUN("sttrh w0, [x1, #16]", 0, WINDOW);
    }
}

CASE(a_privileged_access_leaves_nothing_for_el0, "rwx --- rwx ---") {
    mmu_on();
    map(WINDOW, frame(1) | AF | UNCACHED | XN);
    FOR(place, NS_EL1, NS_EL0, NS_EL1, NS_EL0) {
        go(place);
        note_access(WINDOW);
    }
}

CASE(secure_code_from_non_secure_memory, "r-x r-x r-x r-x r-x r-x r-x r-x r-x r-x r-- r-- r-- r-- "
                                         "r-x r-x r-x r-x r-- r-- el3(8600000f,40000000)") {
    mmu_on();
    map(WINDOW, frame(1) | OPEN | READ_ONLY | UNCACHED | NS);
    map(WINDOW + 2 * MB, frame(1) | OPEN | READ_ONLY | UNCACHED);
    *entry(&stage1, WINDOW + 2 * MB, 2) |= NS_TABLE;
    FOR(scr, 0, SCR_SIF) {
        RAISE(scr_el3, scr);
        flush_tlbs();
        FOR(place, S_EL0, S_EL1, NS_EL1, EL2, EL3) {
            go(place);
            note_access(WINDOW);
            note_access(WINDOW + 2 * MB);
        }
    }
    jump(WINDOW, 0);
}
