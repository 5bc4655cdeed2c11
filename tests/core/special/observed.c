// Cases that the tests judge from outside: by events, registers, time or the console.
#include "cases.h"

CASE(lock_up, "") { DO("cpsid f; udf 0"); }

CASE(vector_table_is_unmapped, "") {
    VTOR = UNMAPPED;
    DO("svc 0");
}

static void break_out(void) {
    note(GET(ipsr));
    finish();
}

CASE(nmi_ends_a_lock_up, "") {
    vectors[NMI] = break_out;
    NMI_ENABLE = 1;
    REG(0x50081000) = 200000; // the Secure watchdog
    REG(0x50081008) = 1;
    DO("cpsid f; udf 0");
}

CASE(unmodelled, "") {
    for (unsigned n = 0; n < 3; ++n) {
        REG(0x50103000) = 1; // SPI
        note(REG(0x50103000) | REG(0x50103004) | REG(0xE0002000));
    }
}

// Notes a core's cycles in 100000 of the system clock's, which Timer0 counts.
static void count_cycles_in_a_period(void) {
    DEMCR = BIT(24);
    DWT_CTRL = 1;
    const uint32_t start = TIMER0_VALUE;
    DWT_CYCCNT = 0;
    while (start - TIMER0_VALUE < 100000) {
    }
    note(DWT_CYCCNT);
}

static void compare_clocks(void) {
    TIMER0_RELOAD = ~0U;
    TIMER0_CTRL = 1;
    count_cycles_in_a_period();
    start_cpu1(count_cycles_in_a_period);
    while (note_count < 2) {
    }
}

CASE(clocks, "") { compare_clocks(); }

CASE(clocks_divided_by_firmware, "") {
    REG(0x50021014) = 2; // SYSCLK_DIV
    compare_clocks();
}

// Non-secure code runs from iSRAM, so that each cycle of delay moves the interrupt by one cycle.
SHARED static volatile uint32_t seen;

NON_SECURE_ASM(ns_nothing, "nop; bx lr")
NON_SECURE_ASM(ns_timed_svc, "movs r1, #7; str r1, [r0]; nop; nop; nop; nop; svc 0; bx lr")

NON_SECURE static void ns_observe(void) {
    SYST_CSR = 4;
    ICSR = BIT(25);
    seen = 1 + (SHCSR >> 15 & 1) + 2 * (SHCSR >> 7 & 1); // SVCall is neither, pending or active
}

CASE(late_arrival, "") {
    ns_vectors[SVCALL] = ns_nothing;
    ns_vectors[SYSTICK] = ns_observe;
    SHPR_NS(SVCALL) = 0x80;
    for (uint32_t delay = 1; delay < 60; ++delay) {
        seen = 0;
        NS(SYST_RVR) = delay;
        NS(SYST_CVR) = 0;
        call_ns(ns_timed_svc, (uint32_t)&SYST_CSR, 0);
        while (seen == 0) {
        }
        note(seen);
    }
}

NON_SECURE_ASM(ns_long_instructions, "push {r4-r11}; mov r12, sp; mvn r2, #0; movs r3, #3\n"
                                     "movs r1, #7; str r1, [r0]; .rept 6; nop; .endr\n"
                                     "ldm r12, {r4-r11}; udiv r2, r2, r3; add sp, #32; bx lr")

// The first halfword of the interrupted instruction, and the register at which it goes on.
NON_SECURE static void ns_note_frame(const uint32_t* frame) {
    ns_observe();
    note(*(const uint16_t*)frame[6] << 8 | (frame[7] >> 12 & 15));
}

NON_SECURE_ASM(ns_find_frame, "mov r0, sp; b ns_note_frame")

CASE(long_instructions, "") {
    ns_vectors[SYSTICK] = ns_find_frame;
    for (uint32_t delay = 1; delay < 22; ++delay) {
        NS(SYST_RVR) = delay;
        NS(SYST_CVR) = 0;
        call_ns(ns_long_instructions, (uint32_t)&SYST_CSR, 0);
    }
}

enum { SYS_OPEN = 1, SYS_WRITEC = 3, SYS_WRITE = 5, SYS_READ, SYS_REMOVE = 0xE };
enum { SYS_SYSTEM = 0x12, SYS_EXIT_EXTENDED = 0x20 };

// The test puts the name of a file at SCRATCH, and a command at SCRATCH + 0x400.
CASE(host_files, "") {
    const uint32_t length = REG(SCRATCH + 0x800);
    note(semihost(SYS_OPEN, (uint32_t[]){SCRATCH, 0, length}));
    note(semihost(SYS_OPEN, (uint32_t[]){SCRATCH, 4, length}));
    note(semihost(SYS_READ, (uint32_t[]){3, SCRATCH + 0xC00, 4}));
    note(semihost(SYS_REMOVE, (uint32_t[]){SCRATCH, length}));
    note(semihost(SYS_SYSTEM, (uint32_t[]){SCRATCH + 0x400, length + 3}));
}

NON_SECURE_ASM(ns_semihost, "bkpt 0xAB; bx lr")

static void print_from_ns(uint32_t address) {
    REG(NS_SCRATCH) = 1;
    REG(NS_SCRATCH + 4) = address;
    REG(NS_SCRATCH + 8) = 2;
    call_ns(ns_semihost, SYS_WRITEC, address);
    call_ns(ns_semihost, SYS_WRITE0, address);
    note(call_ns(ns_semihost, SYS_WRITE, NS_SCRATCH));
}

CASE(secrets, "") {
    REG(SCRATCH) = 'S' | 'S' << 8;
    REG(NS_SCRATCH + 16) = 'N' | 'N' << 8;
    print_from_ns(NS_SCRATCH + 16);
    print_from_ns(SCRATCH);
    print_from_ns(SCRATCH_NS_ALIAS);
    sau_region(2, SCRATCH_NS_ALIAS, 32, false); // now only the MPC is in the way
    print_from_ns(SCRATCH_NS_ALIAS);
}

CASE(failure_exit, "") { semihost(SYS_EXIT, (const void*)0x20023); }
CASE(exit_with_status, "") { semihost(SYS_EXIT_EXTENDED, (uint32_t[]){0x20026, 42}); }
