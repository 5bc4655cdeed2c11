// Runs generated sequences, in turn Secure and Non-secure, and notes for each: r0-r12, LR, APSR,
// and digests of the FPU and of memory. The last note counts the interrupts.
#pragma once

#include "mmu.h"

typedef Routine Sequence;

enum { DATA_WORDS = 512, CORE_WORDS = 15, FPU_WORDS = 65, FPSCR_MODES_AND_FLAGS = 0xFFC0009F };

// Takes the address of the core's words and of the FPU's, and updates both.
#define SEQUENCE(name, text)                                                                       \
    OWN(name,                                                                                      \
        "push {r0, r1, r4-r11, lr}; vldm r1!, {d0-d15}; vldm r1!, {d16-d31}; ldr r2, [r1]\n"       \
        "vmsr fpscr, r2; ldr r2, [r0, #56]; msr apsr_nzcvqg, r2; ldm r0, {r0-r12, lr}\n" text "\n" \
        "push {r0}; ldr r0, [sp, #4]; stm r0, {r0-r12, lr}; pop {r1}; str r1, [r0]\n"              \
        "mrs r2, apsr; str r2, [r0, #56]; pop {r0, r1}\n"                                          \
        "vstm r1!, {d0-d15}; vstm r1!, {d16-d31}; vmrs r2, fpscr; str r2, [r1]\n"                  \
        "pop {r4-r11, lr}")

KEPT volatile uint32_t gap_mask; // of the timer's ticks between interrupts; 0 for none
volatile uint32_t interrupts;

// A table for FIQ mode and the monitor alike. The gap varies, so that interrupts fall everywhere.
ARM(storm_vectors, "b .; b .; b vectors + 64 + 8; b .; b .; b .; b .\n"
                   "push {r0-r2}; ldr r0, =interrupts; ldr r1, [r0]; adds r1, #1; str r1, [r0]\n"
                   "ldr r0, =gap_mask; ldr r0, [r0]; rsb r1, r1, r1, lsl #3; and r1, r0\n"
                   "ldr r0, =private_region; ldr r0, [r0]; mov r2, #1; str r2, [r0, #0x60C]\n"
                   "ldr r2, [r0, #0x10C]; str r2, [r0, #0x110]; add r1, #1; str r1, [r0, #0x600]\n"
                   "pop {r0-r2}; subs pc, lr, #4")

static uint32_t digest(const volatile uint32_t* words, unsigned count) {
    uint32_t sum = 0;
    for (unsigned n = 0; n < count; ++n) {
        sum = (sum << 5 | sum >> 27) * 3 + words[n];
    }
    return sum;
}

static void run_sequence(Sequence* sequence, const uint32_t* values) {
    static uint32_t words[CORE_WORDS + FPU_WORDS];
    for (unsigned n = 0; n < COUNT(words); ++n) {
        words[n] = values[n];
    }
    words[7] = WINDOW + MB / 2;
    words[12] %= 32;
    words[COUNT(words) - 1] &= FPSCR_MODES_AND_FLAGS;
    if (gap_mask) {
        TIMER_LOAD = 1;
        TIMER_CONTROL = TIMER_RUNS | TIMER_INTERRUPTS;
    }
    sequence((uint32_t)words, (uint32_t)&words[CORE_WORDS]);
    TIMER_CONTROL = 0;
    for (unsigned n = 0; n < CORE_WORDS; ++n) {
        note(words[n]);
    }
    note(digest(&words[CORE_WORDS], FPU_WORDS));
    note(digest(&REG(WINDOW + MB / 2 - 2 * DATA_WORDS), DATA_WORDS));
}

static void prepare_storm(void) {
    SCU_SNSAC = 0xFFF;
    gic_on(ENABLE_S | FIQ_EN);
    enable_interrupt(TIMER_ID, true, 0);
    SET(VBAR, storm_vectors);
    SET(MVBAR, storm_vectors);
}

static void run_sequences(Sequence* const* sequences, const uint32_t* values) {
    fpu_on();
    DO("cpsie f"); // even without a storm, since MRS shows it
    SET(NSACR, NSACR_FPU);
    map(WINDOW, SCRATCH, OPEN | WRITE_BACK | NS); // so that both worlds see the same lines
    non_secure();
    caches_on();
    secure();
    caches_on();
    for (unsigned n = 0; n < DATA_WORDS; ++n) {
        REG(WINDOW + MB / 2 - 2 * DATA_WORDS + 4 * n) = values[n];
    }
    if (gap_mask) {
        prepare_storm();
    }
    for (unsigned n = 0; sequences[n]; ++n) {
        SET(SCR, n % 4 == 0 ? 0 : SCR_FIQ);
        if (n % 2) {
            non_secure();
        }
        run_sequence(sequences[n], &values[n * 37 % 432]);
        secure();
    }
    note(interrupts);
}
