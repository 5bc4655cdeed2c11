// The Normal world tries to reach what the board keeps from it, with its caches off.
#include "gic.h"
#include "juno.h"
#include "mmu.h"

#define GUARDED (SCRATCH + MB)

static void abort_quietly(struct Frame* frame) {
    say(kind_of(frame) == SERROR ? "serror" : "abort");
    go_on(frame);
}

static void try_read(uint64_t address) { note(RUN("ldr w0, [x1]", UNREAD, address)); }
static void try_write(uint64_t address, uint32_t value) {
    RUN("str w0, [x1]; dsb sy; isb", value, address);
}

static void enter(uint64_t place) {
    handler = abort_quietly;
    go(place | PSR_A);
}

// Notes what the Normal world gets, and then what the Secure world finds.
static void attack(uint64_t address) {
    enter(NS_EL1);
    try_read(address);
    try_write(address, 0x666);
    go(EL3);
    try_read(address);
}

static void attack_secret(uint64_t address) {
    REG(address) = 0x5EC;
    attack(address);
}

CASE(a_secure_region, "abort bad serror 5ec") {
    guard(1, GUARDED, MB, SECURE_ACCESS, 0);
    attack_secret(GUARDED);
}

CASE(no_level_of_the_normal_world_gets_in, "abort bad abort bad abort bad 5ec 5ec 5ec") {
    guard(1, GUARDED, MB, SECURE_ACCESS, 0);
    REG(GUARDED) = 0x5EC;
    FOR(place, EL2, NS_EL1, NS_EL0, S_EL0, S_EL1, EL3_FOR_NS) {
        enter(place);
        try_read(GUARDED);
    }
}

CASE(a_regions_edges, "0 abort bad abort bad 0") {
    guard(8, GUARDED, PAGE, SECURE_ACCESS, 0);
    enter(NS_EL1);
    FOR(offset, -4, 0, PAGE - 4, PAGE) { try_read(GUARDED + offset); }
}

CASE(reading_and_writing_are_separate_rights, "5ec serror 5ec abort bad 666") {
    guard(1, GUARDED, MB, SECURE_ACCESS, NS_READS);
    attack_secret(GUARDED);
    guard(1, GUARDED, MB, SECURE_ACCESS, NS_WRITES);
    attack_secret(GUARDED);
}

CASE(rights_are_by_master, "abort bad serror 5ec 5ec 666") {
    const uint32_t cores = BIT(9) | BIT(25);
    FOR(rights, ~cores, cores) {
        guard(1, GUARDED, MB, SECURE_ACCESS, rights);
        attack_secret(GUARDED);
    }
}

CASE(a_region_can_shut_out_the_secure_world, "abort bad 0") {
    guard(1, GUARDED, MB, 0, NS_ACCESS);
    FOR(place, S_EL1, NS_EL1) {
        enter(place);
        try_read(GUARDED);
    }
}

CASE(a_change_takes_effect_at_once, "5ec abort bad 5ec") {
    REG(GUARDED) = 0x5EC;
    FOR(rights, NS_ACCESS, 0, NS_ACCESS) {
        go(EL3);
        guard(1, GUARDED, MB, SECURE_ACCESS, rights);
        enter(NS_EL1);
        try_read(GUARDED);
    }
}

CASE(a_refusal_can_be_silent, "0 5ec 101") {
    guard(1, GUARDED, MB, SECURE_ACCESS, 0);
    TZC_ACTION = 0;
    attack_secret(GUARDED);
    note(TZC_INT_STATUS);
}

static void note_failure(void) {
    go(EL3);
    FOR(value, TZC_INT_STATUS, TZC(0x20), TZC(0x28)) { note(value); }
    TZC_INT_CLEAR = 1;
}

CASE(the_first_failure_is_recorded, "101 81100010 300000 1 81100020 1200000 0") {
    guard(1, GUARDED, MB, SECURE_ACCESS, 0);
    TZC_ACTION = 0;
    go(NS_EL1);
    load(GUARDED + 0x10, 0);
    load(GUARDED + 0x18, 0);
    note_failure();
    go(NS_EL0);
    try_write(GUARDED + 0x20, 0);
    note_failure();
    note(TZC_INT_STATUS);
}

static void serve_tzc(struct Frame* frame) {
    const uint32_t id = GICC(IAR);
    note(frame->level);
    note(id);
    TZC_INT_CLEAR = 1;
    SYNC();
    GICC(EOIR) = id;
}

CASE(a_failure_can_interrupt_the_monitor, "3 50 done") {
    guard(1, GUARDED, MB, SECURE_ACCESS, 0);
    TZC_ACTION = TZC_INTERRUPT;
    gic_on();
    enable_interrupt(TZC_ID, GROUP0, 0);
    RAISE(scr_el3, SCR_FIQ);
    handler = serve_tzc;
    go(NS_EL1);
    load(GUARDED, 0);
    spin(1000);
    say("done");
}

CASE(the_normal_world_cannot_open_a_region, "abort bad serror 0 abort bad serror 5ec") {
    guard(1, GUARDED, MB, SECURE_ACCESS, 0);
    attack((uint64_t)&TZC_REGION(1, TZC_ID_ACCESS));
    attack_secret(GUARDED);
}

CASE(neither_code_nor_tables_come_from_a_secure_region,
     "el1(86000010,81100000) el1(96000017,40000000) el2(93c08017,40200000)") {
    REG(GUARDED) = RET;
    guard(1, GUARDED, MB, SECURE_ACCESS, 0);
    go(NS_EL1);
    jump(GUARDED, 0);
    go(EL3);
    mmu_on();
    stage2_on();
    *entry(&stage1, WINDOW, 2) = GUARDED | 3;
    map(WINDOW + 2 * MB, BIT(33) | AF | UNCACHED);
    *entry(&stage2, BIT(33), 2) = GUARDED | 3;
    go(NS_EL1);
    load(WINDOW, 0);
    load(WINDOW + 2 * MB, 0);
}

CASE(only_the_secure_worlds_tables_choose_the_world,
     "5ec abort bad abort bad abort bad abort bad") {
    REG(GUARDED) = 0x5EC;
    guard(1, GUARDED, MB, SECURE_ACCESS, 0);
    mmu_on();
    map(WINDOW, GUARDED | AF | UNCACHED);
    map(WINDOW + PAGE, GUARDED | AF | UNCACHED | NS);
    map(WINDOW + 2 * MB, GUARDED | AF | UNCACHED);
    *entry(&stage1, WINDOW + 2 * MB, 2) |= NS_TABLE;
    enter(S_EL1);
    FOR(offset, 0, PAGE, 2 * MB) { try_read(WINDOW + offset); }
    FOR(place, NS_EL1, EL2) {
        enter(place);
        try_read(WINDOW);
    }
}

CASE(trusted_sram, "abort bad serror 5ec") { attack_secret(TRUSTED_SRAM + 0x3FFFC); }
CASE(the_other_sram_is_open, "5ec 666") { attack_secret(NON_SECURE_SRAM); }
CASE(secure_flash, "abort bad serror ffffffff") { attack(SECURE_FLASH); }
CASE(the_counter_cannot_be_stopped, "abort bad serror 1") { attack((uint64_t)&CNTCR); }
CASE(the_keys_are_hidden, "abort bad serror 0") { attack(0x7FE80044); }
CASE(the_trusted_watchdog, "abort bad serror 5ec") { attack_secret(0x2A490000); }

CASE(the_normal_world_cannot_ring_the_secure_doorbell, "0") {
    go(NS_EL1);
    SECURE_DOORBELL = 1;
    go(EL3);
    note(REG(0x2B1F0300));
}

CASE(a_timer_frame_is_secure_until_it_is_given_away, "0 5ec 0 0 5ec 666") {
    enum { CNTNSAR = 0x2A810004, CNTACR1 = 0x2A810044, COMPARE = 0x2A830020 };
    REG(CNTACR1) = 0x3F;
    attack_secret(COMPARE);
    attack(CNTNSAR);
    REG(CNTNSAR) = 2;
    attack_secret(COMPARE);
}

CASE(the_normal_world_cannot_hold_back_a_secure_tick, "fiq3(1d) done") {
    gic_on();
    enable_interrupt(SECURE_TIMER_ID, GROUP0, 0x10);
    RAISE(scr_el3, SCR_FIQ);
    SET(cntps_tval_el1, 2000);
    SET(cntps_ctl_el1, TIMER_ON);
    go(EL2);
    GICD_CTLR = 0;
    GICD_ICENABLER(0) = ~0U;
    GICD_IGROUPR(0) = ~0U;
    GICD_ISACTIVER(0) = ~0U;
    GICD_IPRIORITYR(SECURE_TIMER_ID) = 0xFF;
    GICC(CTLR) = 0;
    GICC(PMR) = 0;
    RAISE(hcr_el2, HCR_FMO);
    while (exceptions == 0) {
    }
    say("done");
}

CASE(the_normal_world_cannot_forge_a_secure_interrupt, "0 0 40") {
    gic_on();
    enable_interrupt(SPARE_ID, GROUP0, 0);
    enable_interrupt(9, GROUP0, 0);
    go(NS_EL1);
    pend(SPARE_ID);
    note(GET(isr_el1));
    FOR(place, NS_EL1, S_EL1) {
        go(place);
        GICD_SGIR = SGI_TO_SELF | 9;
        SYNC();
        note(GET(isr_el1));
    }
}

CASE(a_guest_cannot_end_a_secure_interrupt, "78 1 10") {
    enum { PENDING_IN_HARDWARE = BIT(31) | BIT(28) };
    gic_on();
    enable_interrupt(SPARE_ID, GROUP0, 0x10);
    pend(SPARE_ID);
    note(GICC(IAR));
    go(EL2);
    GICC(EOIR) = SPARE_ID;
    GICC(DIR) = SPARE_ID;
    GICD_ICACTIVER(SPARE_ID) = ~0U;
    GICH(HCR) = 1;
    GICV(PMR) = 0xF8;
    GICV(CTLR) = GROUP0;
    GICH_LR(0) = PENDING_IN_HARDWARE | SPARE_ID << 10 | 40;
    GICV(EOIR) = GICV(IAR);
    go(EL3);
    note(GICD_ISACTIVER(SPARE_ID) >> SPARE_ID % 32);
    note(GICC(RPR));
}
