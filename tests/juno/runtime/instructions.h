// Runs generated sequences at each level in turn, and notes for each: x0-x11, x29, x30, NZCV, and
// digests of the FPU and of memory. The last note counts the interrupts.
#pragma once

#include "gic.h"
#include "mmu.h"

typedef Routine Sequence;

enum { DATA_WORDS = 1024, CORE_WORDS = 15, FPU_WORDS = 66, DATA = WINDOW + MB - 4 * DATA_WORDS };

KEPT volatile uint32_t gap_mask; // of the timer's ticks between interrupts; 0 for none

__asm__(".macro pairs op; \\op x2, x3, [x22, #16]; \\op x4, x5, [x22, #32]\n"
        "\\op x6, x7, [x22, #48]; \\op x8, x9, [x22, #64]; \\op x10, x11, [x22, #80]\n"
        "\\op x29, x30, [x22, #96]; \\op x0, x1, [x22]; .endm\n"
        ".macro vectors op; add x23, x22, #120; .irp tens, , 1, 2; .irpc n, 0123456789\n"
        "\\op q\\tens\\n, [x23], #16; .endr; .endr\n"
        "\\op q30, [x23], #16; \\op q31, [x23], #16; .endm");

// Takes the words, which it updates, and the sequence. Gives the number of interrupts.
ROUTINE(run_in_storm,
        "stp x19, x20, [sp, #-64]!; stp x21, x22, [sp, #16]; stp x23, x24, [sp, #32]\n"
        "stp x29, x30, [sp, #48]; mov x22, x0; mov x24, x1; mov x20, #0\n"
        "ldr x19, =gap_mask; ldr w19, [x19]; cbz x19, 1f\n"
        "mov x21, #1; msr cntv_tval_el0, x21; msr cntv_ctl_el0, x21\n"
        "1: vectors ldr; ldp x0, x1, [x23]; msr fpcr, x0; msr fpsr, x1\n"
        "ldr x0, [x22, #112]; msr nzcv, x0; pairs ldp; br x24\n"
        "end_of_sequence: pairs stp; mrs x0, nzcv; str x0, [x22, #112]\n"
        "vectors str; mrs x0, fpcr; mrs x1, fpsr; stp x0, x1, [x23]\n"
        "msr cntv_ctl_el0, xzr; dsb sy; isb; mov x0, x20; ldp x21, x22, [sp, #16]\n"
        "ldp x23, x24, [sp, #32]; ldp x29, x30, [sp, #48]; ldp x19, x20, [sp], #64")

#define SEQUENCE(name, text) ROUTINE(name, text "\nb end_of_sequence")

// The gap varies, so that interrupts fall everywhere. A new deadline withdraws the request.
__asm__(".pushsection .text.storm; .balign 0x800; storm_vectors:\n"
        ".irp from, 0, 0x400; .org storm_vectors + \\from; b vectors_el3 + \\from; .balign 0x80\n"
        "add x20, x20, #1; add x21, x20, x20, lsl #2; and x21, x21, x19; add x21, x21, #1\n"
        "msr cntv_tval_el0, x21; eret; .endr; .popsection");
extern const char storm_vectors[];

static uint64_t digest(const volatile uint64_t* words, unsigned count) {
    uint64_t sum = 0;
    for (unsigned n = 0; n < count; ++n) {
        sum = (sum << 5 | sum >> 59) * 3 + words[n];
    }
    return sum;
}

static uint64_t wide(const uint32_t* values, unsigned n) {
    return (uint64_t)values[(2 * n + 1) % 512] << 32 | values[2 * n % 512];
}

static uint64_t run_sequence(Sequence* sequence, const uint32_t* values, unsigned first) {
    volatile uint64_t* words = &REG64(WINDOW);
    for (unsigned n = 0; n < CORE_WORDS + FPU_WORDS; ++n) {
        words[n] = wide(values, first + n);
    }
    words[10] = DATA + 4 * DATA_WORDS;
    words[11] %= 32;
    words[CORE_WORDS + FPU_WORDS - 2] &= 0x07C00000;
    words[CORE_WORDS + FPU_WORDS - 1] = 0;
    const uint64_t interrupts = run_in_storm(WINDOW, (uint64_t)sequence);
    for (unsigned n = 0; n < CORE_WORDS; ++n) {
        note(words[n]);
    }
    note(digest(&words[CORE_WORDS], FPU_WORDS));
    note(digest(&REG64(DATA), DATA_WORDS));
    return interrupts;
}

static void add_exception_to_x9(struct Frame* frame) {
    frame->x[9] = frame->x[9] * 3 + (syndrome_of(frame) & 0xFC00003F);
    go_on(frame);
}

static void run_sequences(Sequence* const* sequences, const uint32_t* values) {
    static const uint8_t places[] = {EVERYWHERE};
    mmu_on();
    map_in(&stage1, 2, WINDOW, SCRATCH | OPEN | CACHED | NS); // so that all see the same lines
    for (unsigned n = 0; n < DATA_WORDS; ++n) {
        REG64(DATA + 8 * n) = wide(values, n);
    }
    gic_on();
    enable_interrupt(VIRTUAL_TIMER_ID, GROUP1, 0x80);
    RAISE(scr_el3, SCR_IRQ);
    RAISE(sctlr_el1, SCTLR_DZE);
    SET(cntkctl_el1, BIT(8));
    SET(vbar_el3, storm_vectors);
    handler = add_exception_to_x9;
    uint64_t interrupts = 0;
    for (unsigned n = 0; sequences[n]; ++n) {
        go(places[n % COUNT(places)] | PSR_I);
        interrupts += run_sequence(sequences[n], values, n * 37);
    }
    note(interrupts);
}
