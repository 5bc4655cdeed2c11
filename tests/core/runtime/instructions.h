// Runs generated sequences, and notes for each: r0-r12, LR, APSR, and digests of the FPU and of
// memory. The last note counts the interrupts. The includer defines FPU as 0 or 1.
#pragma once

#include "cases.h"

typedef void Sequence(void);

enum { DATA_WORDS = 512, CORE_WORDS = 15, FPU_WORDS = 33 };

#if FPU
#define WITH_FPU(text) text
#else
#define WITH_FPU(text) ""
#endif

// Takes the address of the core's words and of the FPU's, and updates both.
// clang-format off
#define SEQUENCE(name, text)                                                                       \
    SECURE_ASM(name,                                                                               \
        "push {r0, r1, r4-r11, lr}\n"                                                              \
        WITH_FPU("vldm r1!, {s0-s31}; ldr r2, [r1]; vmsr fpscr, r2\n")                             \
        "ldr r2, [r0, #56]; msr apsr_nzcvq, r2; ldm r0, {r0-r12, lr}\n"                            \
        text "\n"                                                                                  \
        "push {r0}; ldr r0, [sp, #4]; stm r0, {r0-r12, lr}; pop {r1}; str r1, [r0]\n"              \
        "mrs r2, apsr; str r2, [r0, #56]; pop {r0, r1}\n"                                          \
        WITH_FPU("vstm r1!, {s0-s31}; vmrs r2, fpscr; str r2, [r1]\n")                             \
        "pop {r4-r11, pc}")
// clang-format on

KEPT volatile uint32_t longest_gap; // in cycles, between interrupts; 0 for none
SHARED static volatile uint32_t interrupts, gap;

// Spoils what a handler may. The period varies, so that interrupts fall everywhere.
EITHER_WORLD void disturb(void) {
    const uint32_t count = interrupts + 1;
    interrupts = count;
    SYST_CSR = 4;
    SYST_RVR = 2 + count * 7 % gap;
    SYST_CVR = 0;
    DO(WITH_FPU("vmov s0, r0; vcmp.f32 s0, s1\n") "movs r0, #0; mov r12, r0");
    SYST_CSR = 7;
}

static void disturb_from_secure(void) { disturb(); }
NON_SECURE static void disturb_from_ns(void) { disturb(); }

static uint32_t digest(const volatile uint32_t* words, unsigned count) {
    uint32_t sum = 0;
    for (unsigned n = 0; n < count; ++n) {
        sum = (sum << 5 | sum >> 27) * 3 + words[n];
    }
    return sum;
}

static void run_sequence(Code sequence, const uint32_t* values, volatile uint32_t* systick) {
    uint32_t words[CORE_WORDS + FPU_WORDS];
    for (unsigned n = 0; n < CORE_WORDS + FPU_WORDS; ++n) {
        words[n] = values[n];
    }
    words[7] = SCRATCH + 2 * DATA_WORDS;
    words[12] %= 32;
    *systick = 7;
    call(sequence, (uint32_t)words, (uint32_t)&words[CORE_WORDS]);
    *systick = 4;
    for (unsigned n = 0; n < CORE_WORDS; ++n) {
        note(words[n]);
    }
    note(digest(&words[CORE_WORDS], FPU_WORDS));
    note(digest(&REG(SCRATCH), DATA_WORDS));
}

static void run_sequences(const Code* sequences, const uint32_t* values) {
    gap = longest_gap;
    for (unsigned n = 0; n < DATA_WORDS; ++n) {
        REG(SCRATCH + 4 * n) = values[n];
    }
    CPACR = NS(CPACR) = 0xF00000;
    NSACR = 0xC00;
    FPCCR |= BIT(26); // TS, so that Non-secure handlers get all registers saved
    vectors[SYSTICK] = disturb_from_secure;
    ns_vectors[SYSTICK] = disturb_from_ns;
    for (unsigned n = 0; sequences[n]; ++n) {
        uint32_t unused[2];
        volatile uint32_t* systick = gap == 0 ? unused : n % 2 ? &SYST_CSR : &NS(SYST_CSR);
        systick[1] = 10 + n % 16;
        run_sequence(sequences[n], &values[n * 37 % 448], systick);
    }
    note(interrupts);
}
