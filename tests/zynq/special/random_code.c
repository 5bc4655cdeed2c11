// Runs whatever the test has put at SCRATCH, from random places, in each mode, state and world.
// Any exception starts the next round, and the timer's FIQ, which nothing can mask, ends loops.
#include "mmu.h"
#include "random.h"
#include "zynq.h"

enum { GARBAGE = 0x10000 };

ARM(to_monitor, ".rept 8; smc 0; .endr")
ARM(to_next_round, ".rept 8; nop; .endr; setend le; mov r0, #0; mcr p15, 0, r0, c1, c1, 0; isb\n"
                   "ldr sp, =ram + 0x1F0000; b next_round")
// r0 points to the SCR, the PSR, r0-r12, SP and LR, and the PC.
ARM(enter, "ldm r0!, {r1, r2}; msr spsr_fsxc, r2; mcr p15, 0, r1, c1, c1, 0; mov lr, r0\n"
           "ldm lr, {r0-lr}^; add lr, #60; ldm lr, {pc}^")

static uint32_t any_value(void) {
    const uint32_t word = random_word();
    const uint32_t values[] = {word, word % 64, WINDOW + word % GARBAGE,
                               WINDOW + MB + word % GARBAGE, WINDOW + MB + word % GARBAGE / 8 * 8};
    return ANY_OF(values);
}

void next_round(void) {
    static const uint8_t modes[] = {USR, FIQ, IRQ, SVC, MON, ABT, UND, SYS};
    static uint32_t words[18];
    begin_round();
    TIMER_LOAD = 4000;
    TIMER_EVENT = 1;
    ICDICPR(TIMER_ID) = BIT(TIMER_ID);
    words[2 + random_word() % 16] = any_value();
    words[0] = SCR_FIQ | (random_word() & (SCR_NS | SCR_IRQ | SCR_EA | SCR_FW | SCR_AW));
    words[1] = (random_word() & (0xF80F0000 | PSR_T | PSR_E | PSR_A)) | ANY_OF(modes);
    words[17] = WINDOW + random_word() % GARBAGE / 4 * 4;
    enter((uint32_t)words, 0);
}

static void prepare_world(void) {
    caches_on();
    SET(VBAR, to_monitor);
}

CASE(random_code, "") {
    TZ_DDR_RAM = ~0U;
    l2_on();
    fpu_on();
    SET(NSACR, NSACR_FPU);
    map(RAM, RAM, AP(7) | WRITE_BACK);
    map(RAM + MB, RAM + MB, AP(1) | WRITE_BACK);
    map(WINDOW, SCRATCH, OPEN | WRITE_BACK);
    map(WINDOW + MB, SCRATCH + MB, OPEN | UNCACHED);
    gic_on(ENABLE_S | FIQ_EN);
    enable_interrupt(TIMER_ID, true, 0);
    TIMER_CONTROL = TIMER_RUNS | TIMER_INTERRUPTS;
    non_secure();
    prepare_world();
    secure();
    prepare_world();
    SET(MVBAR, to_next_round);
    DO("smc 0");
}
