// Cases whose outcome is a matter of time, which the tests judge.
#include "dma.h"
#include "mmu.h"
#include "zynq.h"

KEPT volatile uint32_t multiplier, divisor, turns;

CASE(change_speed_and_spin, "") {
    enum { BYPASS = BIT(4), PLL_RESET = 1 };
    caches_on();
    ARM_PLL_CTRL |= BYPASS;
    ARM_PLL_CTRL = multiplier << 12 | BYPASS | PLL_RESET;
    ARM_PLL_CTRL &= ~PLL_RESET;
    while (!(PLL_STATUS & 1)) {
    }
    ARM_CLK_CTRL = 0x1F000000 | divisor << 8;
    ARM_PLL_CTRL &= ~BYPASS;
    SET(PMCNTENSET, BIT(31));
    SET(PMCR, 5);
    spin(turns);
    note(GET(PMCCNTR));
}

static void start_timer(uint32_t ticks, uint32_t control) {
    gic_on(ENABLE_S);
    enable_interrupt(TIMER_ID, true, 0);
    TIMER_LOAD = ticks;
    TIMER_CONTROL = TIMER_RUNS | TIMER_INTERRUPTS | control;
}

CASE(sleep_for_half_a_second, "") {
    start_timer(325000000 / 2, 0);
    DO("wfi");
}

static void note_progress(struct Frame* frame) {
    note(frame->r[0]);
    quiet = true;
    note_and_go_on(frame);
}

// Starts the timer at r0 with r1 ticks. Each addition needs the last, so it takes one cycle.
BOTH(straight_run, "str r1, [r0]; dsb; mov r0, #0; .rept 800; add r0, #1; .endr")

static void sweep(Routine* run) {
    caches_on();
    handlers[INTERRUPT] = note_progress;
    start_timer(~0U, 0);
    DO("cpsie i");
    run((uint32_t)&TIMER_LOAD, ~0U);
    for (unsigned ticks = 100; ticks < 300; ++ticks) {
        run((uint32_t)&TIMER_LOAD, ticks);
    }
}

CASE(sweep_in_arm_state, "") { sweep(straight_run_arm); }
CASE(sweep_in_thumb_state, "") { sweep(straight_run_thumb); }

static volatile uint32_t finished;

// Shared lines, misses, interrupts and sleep.
static void work(void) {
    join_coherence(ACTLR_SMP | ACTLR_FW);
    start_timer(1500 + 77 * (GET(MPIDR) & 1), TIMER_RELOADS);
    DO("cpsie i");
    for (unsigned n = 0; n < 3000; ++n) {
        __atomic_fetch_add((uint32_t*)WINDOW, 1, __ATOMIC_SEQ_CST);
        REG(WINDOW + 64 + n * 1234 % 0x4000 * 32) += REG(WINDOW);
        if (n % 256 == 0) {
            DO("wfi");
        }
    }
    DO("cpsid i");
    __atomic_fetch_add(&finished, 1, __ATOMIC_SEQ_CST);
}

CASE(busy_cores, "") {
    quiet = true;
    GLOBAL_CONTROL = 1;
    l2_on();
    map(WINDOW, SCRATCH, OPEN | WRITE_BACK | SHARED);
    start_cpu1(work);
    dma_copy(DMA_SECURE_VIEW, GUARDED, SCRATCH, 0);
    work();
    wait_for(&finished, 2);
    note(REG(WINDOW));
    note(exceptions);
    note(GLOBAL_COUNTER);
}
