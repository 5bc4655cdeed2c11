// What the architecture or the core's manual says, and QEMU 7.2 does otherwise.
#include "mmu.h"
#include "probes.h"

PROBES(probes, "probe daifset, 0, msr daifset, #2; registers cntpct_el0, pmcr_el0, mdccsr_el0\n"
               "registers pmevcntr6_el0, s3_1_c15_c2_1, s3_1_c11_c0_2; with_x0 at, s1e2r\n")

static void note_frame(uint64_t address) { note(load(address + 8, 0)); }

CASE(hvc_in_the_secure_world, "el3(5a000001) el1(2000000)") {
    FOR(place, EL3, S_EL1) {
        go(place);
        DO("hvc 1");
    }
}

CASE(el0_may_not_mask_interrupts, "el1(620cd3e4) el1(620ed3e2)") {
    go(NS_EL0);
    DO("msr daifset, #2; msr daifclr, #1");
}

CASE(el2_can_hide_the_count_from_el0, "NS_EL0: cntpct_el0=trap2/undefined1") {
    open_to_el0();
    NOTE_TRAPS(probes, cnthctl_el2, 1, NS_EL0);
}

CASE(el2_can_trap_pmcr_alone, "NS_EL1: pmcr_el0=trap2 NS_EL0: pmcr_el0=trap2 S_EL1:") {
    open_to_el0();
    NOTE_TRAPS(probes, mdcr_el2, MDCR_TPMCR, NS_EL1, NS_EL0, S_EL1);
}

CASE(el1_can_hide_the_debug_channel, "NS_EL0: mdccsr_el0=trap1/undefined1 NS_EL1:") {
    NOTE_TRAPS(probes, mdscr_el1, BIT(12), NS_EL0, NS_EL1);
}

CASE(el2_can_trap_the_implementations_registers,
     "NS_EL1: s3_1_c15_c2_1..s3_1_c11_c0_2=trap2 S_EL1:") {
    SET(actlr_el3, 0x73);
    SET(actlr_el2, 0x73);
    NOTE_TRAPS(probes, hcr_el2, HCR_TIDCP, NS_EL1, S_EL1);
}

CASE(writing_cpuectlr_takes_leave_from_above, "40 el2(62327c04) el3(62327c04) el2(62327c04) ok") {
    enum { CPUECTLR_ACCESS = 2 };
    go(NS_EL1);
    note(GET(cpuectlr_el1) & SMPEN);
    SET(cpuectlr_el1, SMPEN);
    go(EL2);
    SET(cpuectlr_el1, SMPEN);
    go(EL3);
    SET(actlr_el3, CPUECTLR_ACCESS);
    go(NS_EL1);
    SET(cpuectlr_el1, SMPEN);
    go(EL2);
    SET(actlr_el2, CPUECTLR_ACCESS);
    go(NS_EL1);
    SET(cpuectlr_el1, SMPEN);
    say("ok");
}

static void wait_at(uint64_t place) {
    go(place);
    DO("sevl; wfe; wfe");
    go(EL3);
}

CASE(a_wfe_that_would_wait_is_trapped, "el3(7e00001) el3(7e00001) el2(7e00001) el1(7e00001)") {
    RAISE(scr_el3, SCR_TWE);
    FOR(place, S_EL1, NS_EL0) { wait_at(place); }
    RAISE(hcr_el2, HCR_TWE);
    wait_at(NS_EL1);
    LOWER(sctlr_el1, SCTLR_NTWE);
    wait_at(NS_EL0);
}

CASE(the_highest_levels_have_no_blocks,
     "el3(96000004,8081000008) bad el3(96000005,40081000008) bad") {
    translate_with(stage1_tables(SMALL, 48));
    map_in(&stage1, 0, BIT(39), OPEN | UNCACHED);
    note_frame(BIT(39) + SCRATCH);
    translate_with(stage1_tables(LARGE, 48));
    map_in(&stage1, 1, BIT(42), OPEN | UNCACHED);
    note_frame(BIT(42) + SCRATCH);
}

CASE(tge_turns_stage1_off, "20 0") {
    mmu_on();
    map_in(&stage1, 2, SCRATCH, frame(32) | OPEN | UNCACHED);
    FOR(hcr, 0, HCR_TGE) {
        RAISE(hcr_el2, hcr);
        flush_tlbs();
        go(NS_EL0);
        note_frame(SCRATCH);
        go(EL3);
    }
}

CASE(a_fault_on_a_guests_walk_has_stage2s_level, "el2(92000085,40000008,2000000) bad") {
    mmu_on();
    stage2_on();
    *entry(&stage1, WINDOW, 2) = BIT(33) | 3;
    go(NS_EL1);
    note_frame(WINDOW);
}

CASE(el2s_own_aborts_describe_no_access, "96000005") {
    mmu_on();
    handler = go_on;
    go(EL2);
    load(WINDOW, 0);
    note(GET(esr_el2));
}

CASE(devices_need_alignment,
     "el3(96000021,81000004) el3(96000061,81000001) el3(96000061,81000040) "
     "el3(96000021,40000002) el3(96000021,40000008) el2(92000021,40001002)") {
    load(SCRATCH + 4, 0);
    RUN("strh w0, [x0]", SCRATCH + 1, 0);
    RUN("dc zva, x0", SCRATCH + 64, 0);
    mmu_on();
    stage2_on();
    map(WINDOW, SCRATCH | AF | POSTED_DEVICE);
    RUN("ldp w0, w2, [x1]; ldr w0, [x1, #-2]; ldr q0, [x1, #4]", 0, WINDOW + 4);
    map(WINDOW + PAGE, BIT(33) | AF | CACHED);
    map2(BIT(33), SCRATCH | S2_OPEN | S2_DEVICE);
    go(NS_EL1);
    RUN("ldp w0, w2, [x1]", 0, WINDOW + PAGE + 2);
}

// The address is aligned, but the stack pointer is not. A prefetch is not checked.
#define MISUSE_THE_STACK()                                                                         \
    DO("sub sp, sp, #8; prfm pldl1keep, [sp]; ldr xzr, [sp, #8]; add sp, sp, #8; ldr xzr, [sp]")

CASE(the_stack_pointers_alignment_can_be_enforced,
     "S_EL0: NS_EL1: el1(9a000000) EL3: S_EL0: el1(9a000000) NS_EL1: EL3: el3(9a000000)") {
    FOR(control, SCTLR_SA, SCTLR_SA0) {
        SET(sctlr_el1, SCTLR_EL1_USUAL | control);
        RAISE(sctlr_el3, control == SCTLR_SA0 ? SCTLR_SA : 0);
        FOR(place, S_EL0, NS_EL1, EL3) {
            go(place);
            say_place(place);
            MISUSE_THE_STACK();
        }
    }
}

CASE(exclusives_are_aligned_as_a_whole, "el3(96000021,40000008) el3(96000061,40000002)") {
    mmu_on();
    map(WINDOW, SCRATCH | AF | CACHED);
    RUN("ldxp x0, x2, [x1]", 0, WINDOW + 8);
    RUN("stxr w0, w2, [x1]", 0, WINDOW + 2);
}

CASE(cache_maintenance_can_fault,
     "el1(96000147,40001000) el1(96000147,40001000) el1(9600014f,40000000) el0: "
     "el1(9200014f,40000000)") {
    mmu_on();
    open_to_el0();
    map(WINDOW, SCRATCH | AF | CACHED | READ_ONLY);
    go(NS_EL1);
    RUN("dc civac, x0; ic ivau, x0", WINDOW + PAGE, 0);
    RUN("dc civac, x0; dc ivac, x0", WINDOW, 0);
    go(NS_EL0);
    say("el0:");
    RUN("dc cvau, x0", WINDOW, 0);
}

CASE(the_caches_sizes, "700fe01a 201fe00a 707fe07a") {
    FOR(cache, 0, 1, 2) {
        SET(csselr_el1, cache);
        note(GET(ccsidr_el1));
    }
}

CASE(el3_can_take_external_aborts, "el3(92000010,50000000) el3(82000010,50000000)") {
    RAISE(scr_el3, SCR_EA);
    go(NS_EL1);
    load(nowhere, 0);
    jump(nowhere, 0);
}

static volatile char taker[2];

static void record(struct Frame* frame) {
    taker[0] = kind_of(frame) == SERROR ? '0' + frame->level : '?';
}

// For each place: the level that takes it while it is unmasked, and while masked.
static void note_takers(void) {
    const uint64_t scr = GET(scr_el3);
    handler = record;
    FOR(place, EL3, S_EL0, EL2, NS_EL1) {
        append(" ");
        FOR(unmasked, PSR_A, 0) {
            taker[0] = '-';
            go(place | unmasked);
            store(nowhere, 0);
            SYNC();
            go(EL3);
            append((const char*)taker);
            RAISE(scr_el3, SCR_EA);
            go(EL3 | PSR_A);
            go(EL3);
            SET(scr_el3, scr);
        }
    }
}

CASE(routes_of_serror, "-- 1- -- 1- amo: -- 1- 2- 22 ea: 3- 33 33 33") {
    note_takers();
    say("amo:");
    RAISE(hcr_el2, HCR_AMO);
    note_takers();
    say("ea:");
    RAISE(scr_el3, SCR_EA);
    note_takers();
}

CASE(a_failed_store_waits_as_an_serror, "100 serror1(bf000000) 0") {
    go(NS_EL1);
    store(nowhere, 0);
    SYNC();
    note(GET(isr_el1));
    DO("msr daifclr, #4; isb");
    note(GET(isr_el1));
}
