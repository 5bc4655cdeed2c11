// How CPU1 starts and stops, and what wakes a core.
#include "cases.h"
#include "zynq.h"

static volatile uint32_t done;

static void introduce(void) {
    note(GET(MPIDR));
    note(GET(SCR));
    note(GET(SCTLR));
    ++done;
}

CASE(cpu1_waits_in_the_bootrom_for_an_event, "0 80000001 0 8c50078") {
    cpu1_function = introduce;
    CPU1_ENTRY = (uint32_t)cpu1_reset;
    spin(2000);
    note(done);
    DO("dsb; sev");
    wait_for(&done, 1);
}

enum { CPU1_HELD = 2, CPU1_STOPPED = 0x20 };

static void spoil_and_introduce(void) {
    introduce();
    RAISE(SCTLR, SCTLR_A);
    non_secure();
}

CASE(cpu1_restarts_at_zero, "0 80000001 0 8c50078 1 80000001 0 8c50078") {
    cpu1_function = spoil_and_introduce;
    REG(0) = 0xE51FF004; // ldr pc, [pc, #-4]
    REG(4) = (uint32_t)cpu1_reset;
    for (unsigned n = 1; n <= 2; ++n) {
        A9_CPU_RST_CTRL = CPU1_HELD | CPU1_STOPPED;
        A9_CPU_RST_CTRL = CPU1_STOPPED;
        spin(2000);
        note(done);
        A9_CPU_RST_CTRL = 0;
        wait_for(&done, n);
        spin(2000);
    }
}

static void count_for_ever(void) {
    for (;;) {
        ++done;
    }
}

CASE(a_stopped_clock_freezes_a_core, "0 1") {
    start_cpu1(count_for_ever);
    wait_for(&done, 10);
    A9_CPU_RST_CTRL = CPU1_STOPPED;
    spin(200);
    const uint32_t before = done;
    spin(2000);
    note(done - before);
    A9_CPU_RST_CTRL = 0;
    wait_for(&done, before + 10);
    note(done < before + 1000);
}

static void note_progress(void) {
    spin(5000);
    note(done);
}

// The first WFE uses up whatever event there is.
static void count_events(void) {
    gic_on(ENABLE_S);
    DO("sev; wfe");
    for (;;) {
        ++done;
        DO("dsb; wfe");
    }
}

CASE(wfe_ends_for_an_event_and_not_for_a_masked_interrupt, "1 2 2") {
    start_cpu1(count_events);
    wait_for(&done, 1);
    note_progress();
    DO("sev");
    note_progress();
    ICDSGIR = SGI_TO_OTHERS;
    note_progress();
}

static void count_interrupts(void) {
    gic_on(ENABLE_S);
    for (;;) {
        ++done;
        DO("dsb; wfi");
        ICCEOIR = ICCIAR;
        SYNC();
    }
}

CASE(wfi_ends_for_a_masked_interrupt_and_not_for_an_event, "1 1 2") {
    start_cpu1(count_interrupts);
    wait_for(&done, 1);
    note_progress();
    DO("sev");
    note_progress();
    ICDSGIR = SGI_TO_OTHERS;
    note_progress();
}

static void interrupt_later(void) {
    gic_on(ENABLE_S);
    enable_interrupt(TIMER_ID, true, 0);
    TIMER_LOAD = 100000;
    TIMER_CONTROL = TIMER_RUNS | TIMER_INTERRUPTS;
    DO("cpsie i");
}

CASE(an_event_is_remembered_once, "passed irq(1d) woken") {
    interrupt_later();
    DO("sev; sev; wfe");
    say("passed");
    DO("wfe");
    say("woken");
}

CASE(a_return_from_an_exception_is_an_event, "call passed") {
    interrupt_later();
    DO("sev; wfe; svc 0; wfe");
    say("passed");
}

THUMB(sleep_in_it_block, "cmp r0, r0; itte eq; wfieq; addeq r0, #1; addne r0, #2")

CASE(wfi_in_an_it_block, "irq(1d) 1") {
    interrupt_later();
    user();
    note(sleep_in_it_block(0, 0));
}
