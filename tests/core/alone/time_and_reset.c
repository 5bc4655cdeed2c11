// Timers, sleep, watchdogs, resets and booting from flash.
#include "cases.h"

#define WATCHDOG(offset) REG(0x50081000 + (offset))
#define GRETREG REG(0x5002110C)
#define QSPI(offset) REG(0x5010A000 + (offset))

enum { LOAD = 0, CONTROL = 8, INTCLR = 0xC, COUNTFLAG = 1 << 16 };

static volatile uint32_t ticks, stamps[4];

static void count_cycles(void) {
    DEMCR = BIT(24);
    DWT_CTRL = 1;
}

static void stamp(void) {
    stamps[ticks % 4] = DWT_CYCCNT;
    ++ticks;
}

static void start_systick(uint32_t period, Code handler) {
    vectors[SYSTICK] = handler;
    SYST_RVR = period - 1;
    SYST_CVR = 0;
    SYST_CSR = 7;
}

CASE(systick_keeps_its_period_asleep, "2710 2710") {
    count_cycles();
    start_systick(10000, stamp);
    while (ticks < 4) {
        DO("wfi");
    }
    note(stamps[2] - stamps[1]);
    note(stamps[3] - stamps[2]);
}

CASE(countflag_clears_when_read, "0 0") {
    SYST_RVR = 9999;
    SYST_CSR = 5;
    while (!(SYST_CSR & COUNTFLAG)) {
    }
    note(SYST_CSR & COUNTFLAG);
    note(ICSR & PENDSTSET);
}

CASE(each_world_has_its_systick, "0 SysTick_NS") {
    NS(SYST_RVR) = 9999;
    NS(SYST_CSR) = 7;
    note(SYST_CVR);
    DO("wfi");
}

CASE(the_cycle_counter_needs_trcena, "0 1 1") {
    DWT_CTRL = 1;
    note(DWT_CYCCNT);
    count_cycles();
    const uint32_t before = DWT_CYCCNT;
    const uint32_t non_secure = ns_read((uint32_t)&DWT_CYCCNT);
    note(before < non_secure);
    note(non_secure < DWT_CYCCNT);
}

static void stop_sleeping_the_third_time(void) {
    if (++ticks == 3) {
        SCR = 0;
    }
}

CASE(sleep_on_exit, "3") {
    SCR = SLEEPONEXIT;
    start_systick(10000, stop_sleeping_the_third_time);
    DO("wfi");
    note(ticks);
}

CASE(a_disabled_interrupt_is_an_event, "8") {
    SCR = SEVONPEND;
    TIMER0_RELOAD = 10000;
    TIMER0_CTRL = 9;
    DO("sev; wfe; wfe");
    note(ISPR);
}

static void feed_watchdog(void) {
    note(GET(ipsr));
    WATCHDOG(INTCLR) = 1;
}

static void start_watchdog(void) {
    NMI_ENABLE = 1;
    WATCHDOG(LOAD) = 20000;
    WATCHDOG(CONTROL) = 3;
}

CASE(a_fed_watchdog_only_barks, "2 2 2 1") {
    vectors[NMI] = feed_watchdog;
    start_watchdog();
    DO("cpsid f");
    while (note_count < 3) {
    }
    WATCHDOG(CONTROL) = 0;
    note(boots);
}

// The first boot provokes a reset, and the second notes what it finds.
static void reset_by(Code cause) {
    if (boots == 1) {
        RESET_SYNDROME = 0;
        GRETREG = 0x1234;
        TIMER0_RELOAD = 99;
        SET(basepri, 0x80);
        cause();
        for (;;) {
        }
    }
    note(RESET_SYNDROME);
    note(GRETREG);
    note(TIMER0_RELOAD | GET(basepri) | GET(ipsr));
    note(CPUWAIT);
}

static void starve_watchdog(void) {
    vectors[NMI] = stamp;
    start_watchdog();
}

static void request_reset(void) {
    RESET_MASK = 0x30;
    AIRCR = VECTKEY | SYSRESETREQ;
}

static void request_reset_on_cpu1(void) { start_cpu1(request_reset); }
static void software_reset(void) { SWRESET = BIT(9); }

static void request_reset_from_ns(void) {
    RESET_MASK = 0x30;
    ns_write((uint32_t)&AIRCR, VECTKEY | SYSRESETREQ);
}

CASE(power_on_reset, "1") { note(RESET_SYNDROME); }
CASE(watchdog_reset, "4 1234 0 2") { reset_by(starve_watchdog); }
CASE(sysresetreq, "10 1234 0 2") { reset_by(request_reset); }
CASE(sysresetreq_of_cpu1, "20 1234 0 2") { reset_by(request_reset_on_cpu1); }
CASE(sysresetreq_from_ns, "10 1234 0 2") { reset_by(request_reset_from_ns); }
CASE(swreset, "200 1234 0 2") { reset_by(software_reset); }

CASE(sysresetreq_can_be_reserved_or_masked, "1") {
    if (boots == 1) {
        AIRCR = VECTKEY | SYSRESETREQS;
        request_reset_from_ns();
        RESET_MASK = 0;
        AIRCR = VECTKEY | SYSRESETREQ;
    }
    note(boots);
}

static void flash_command(uint32_t opcode, uint32_t flags) {
    QSPI(0x90) = opcode << 24 | flags | 1;
    while (QSPI(0x90) & 2) {
    }
}

enum { ADDRESS = 0xA0000, WRITES_WORD = 0xB000, READS_WORD = 0xB00000, READS_BYTE = 0x800000 };

static void flash_change(uint32_t opcode, uint32_t offset, uint32_t flags) {
    flash_command(0x06, 0);
    QSPI(0x94) = offset;
    flash_command(opcode, ADDRESS | flags);
    do {
        flash_command(0x70, READS_BYTE);
    } while (!(QSPI(0xA0) & 0x80));
}

static void install(uint32_t offset, uint32_t word) {
    flash_change(0x20, offset, 0);
    QSPI(0xA8) = word;
    flash_change(0x02, offset, WRITES_WORD);
}

// As a bootloader does: the slot lies beyond the mapped window.
static uint32_t load_and_run(uint32_t offset) {
    enum { LOAD_ADDRESS = 0x10020400 };
    QSPI(0x94) = offset;
    flash_command(0x03, ADDRESS | READS_WORD);
    REG(LOAD_ADDRESS) = QSPI(0xA0);
    SYNC();
    return call((Code)(LOAD_ADDRESS + 1), 0, 0);
}

CASE(an_update_survives_a_reset, "2 2 3") {
    enum { SLOT = 0x120000 };
    if (boots == 1) {
        install(SLOT, 0x47702001); // movs r0, #1; bx lr
        install(SLOT, 0x47702001 + load_and_run(SLOT));
        reset_by(software_reset);
    }
    note(boots);
    note(load_and_run(SLOT));
    install(SLOT, 0x47702003);
    note(load_and_run(SLOT));
}

CASE(reprogrammed_flash_runs_in_place, "1 2") {
    for (uint32_t version = 1; version <= 2; ++version) {
        install(0x20000, 0x47702000 + version);
        SYNC();
        note(call((Code)0x10220001, 0, 0));
    }
}
