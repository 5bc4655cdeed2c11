// OCM's two places, and resets.
#include "mmu.h"
#include "zynq.h"

#define BANK 0x10000U
#define SCU_FILTER_START PRIVATE(0x40)
#define SYSTEM_WATCHDOG(offset) REG(0xF8005000 + (offset))

CASE(ocm_banks_move_with_their_contents, "data(8,fffd0000) 7 data(8,10000) 7 data(8,40000)") {
    REG(BANK) = 7;
    load(OCM_HIGH + BANK, 0);
    OCM_CFG |= 2;
    note(load(OCM_HIGH + BANK, 0));
    load(BANK, 0);
    OCM_CFG &= ~2;
    note(load(BANK, 0));
    load(4 * BANK, 0);
}

CASE(the_scu_filter_puts_ddr_at_zero, "0 7 8") {
    REG(0) = 7;
    OCM_CFG = 0x1F;
    SCU_FILTER_START = 0;
    note(REG(0));
    REG(0) = 8;
    note(REG(OCM_HIGH));
    note(REG(512 * MB));
}

CASE(a_moved_page_keeps_its_security, "0 ns_data(8,fffc1000)") {
    TZ_OCM_RAM0 = 1;
    OCM_CFG = 0x1F;
    non_secure();
    note(load(OCM_HIGH, 0));
    load(OCM_HIGH + 0x1000, 0);
}

CASE(code_at_an_address_changes_with_the_map, "1 2 1") {
    for (unsigned n = 0; n < 2; ++n) {      // in OCM, and in DDR through its repeat
        REG(n * 512 * MB) = 0xE3A00001 + n; // mov r0, #1 + n
        REG(n * 512 * MB + 4) = 0xE12FFF1E; // bx lr
    }
    for (unsigned n = 0; n < 3; ++n) {
        SCU_FILTER_START = n == 1 ? 0 : MB;
        SYNC();
        note(jump(0, 0));
    }
}

// Spoils the state, and after the reset notes its cause and what has been put right.
static void reset_by(Code cause) {
    if (boots == 1) {
        REG(SCRATCH) = 7;
        TZ_OCM_RAM0 = ~0U;
        gic_on(ENABLE_S);
        RAISE(SCTLR, SCTLR_A);
        SET(NSACR, NSACR_FPU);
        cause();
        non_secure();
        for (;;) {
            DO("wfi");
        }
    }
    note(REBOOT_STATUS >> 16 & 15);
    note(TZ_OCM_RAM0 | ICDDCR | ICCICR | (GET(SCTLR) & SCTLR_A) | GET(NSACR));
    note(REG(SCRATCH));
}

static void by_slcr(void) { PSS_RST_CTRL = 1; }

static void by_system_watchdog(void) {
    SYSTEM_WATCHDOG(4) = 0x248 << 14; // the shortest count
    SYSTEM_WATCHDOG(8) = 0x1999;
    SYSTEM_WATCHDOG(0) = 0xABC << 12 | 3;
}

static void by_private_watchdog(void) {
    WATCHDOG_LOAD = 10000;
    WATCHDOG_CONTROL = 9;
}

static void by_cpu1s_watchdog(void) { start_cpu1(by_private_watchdog); }

CASE(slcr_reset, "8 0 7") { reset_by(by_slcr); }
CASE(system_watchdog_reset, "1 0 7") { reset_by(by_system_watchdog); }
CASE(private_watchdog_reset, "2 0 7") { reset_by(by_private_watchdog); }
CASE(cpu1s_watchdog_reset, "4 0 7") { reset_by(by_cpu1s_watchdog); }

CASE(a_watchdog_that_is_served_stays_quiet, "1") {
    by_private_watchdog();
    for (unsigned n = 0; n < 50; ++n) {
        while (PRIVATE(0x624) > 5000) {
        }
        WATCHDOG_LOAD = 10000;
    }
    note(boots);
}

static volatile uint32_t cpu1_starts;

static void get_bitten_once(void) {
    if (cpu1_starts == 0) {
        by_private_watchdog();
    } else {
        note(WATCHDOG_RESET);
    }
    ++cpu1_starts;
}

CASE(a_watchdog_can_reset_its_own_core_alone, "1 1") {
    REG(0) = 0xE51FF004; // ldr pc, [pc, #-4]
    REG(4) = (uint32_t)cpu1_reset;
    RS_AWDT_CTRL = 2;
    start_cpu1(get_bitten_once);
    wait_for(&cpu1_starts, 2);
    note(boots);
}

CASE(a_reset_loses_dirty_lines, "1") {
    if (boots == 1) {
        REG(SCRATCH) = 1;
        l2_on();
        caches_on();
        map(WINDOW, SCRATCH, OPEN | WRITE_BACK);
        store(WINDOW, 2);
        by_slcr();
        spin(~0U);
    }
    note(REG(SCRATCH));
}
