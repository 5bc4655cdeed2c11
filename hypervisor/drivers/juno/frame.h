/* All that an exception interrupts, as it lies on the stack. */
#pragma once

#define FRAME_BYTES 832

#ifdef __ASSEMBLER__
// clang-format off
/* One of the sixteen entries of a vector table. */
.macro vector target
    .balign 128
    b       \target
.endm

.macro move_registers pair
    .irp n, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28
    .altmacro
    move_pair \pair, x, \n, %(\n + 1), (8 * \n)
    .noaltmacro
    .endr
.endm

.macro move_vectors pair
    .irp n, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
    .altmacro
    move_pair \pair, q, \n, %(\n + 1), (320 + 16 * \n)
    .noaltmacro
    .endr
.endm

.macro move_pair pair, bank, first, second, offset
    \pair   \bank\first, \bank\second, [sp, #\offset]
.endm

.macro save_pair first, second, offset
    mrs     x0, \first
    mrs     x1, \second
    stp     x0, x1, [sp, #\offset]
.endm

.macro restore_pair first, second, offset
    ldp     x0, x1, [sp, #\offset]
    msr     \first, x0
    msr     \second, x1
.endm

/* Leaves the frame's address in x0. */
.macro push_frame el
    sub     sp, sp, #FRAME_BYTES
    move_registers stp
    mrs     x0, sp_el0
    stp     x30, x0, [sp, #240]
    save_pair elr_\el, spsr_\el, 256
    save_pair esr_\el, far_\el, 272
    save_pair ttbr0_\el, tpidr_el0, 288
    save_pair fpsr, fpcr, 304
    move_vectors stp
    mov     x0, sp
.endm

/* Returns from the exception, to the frame whose address is in x0. */
.macro resume_frame el
    mov     sp, x0
    move_vectors ldp
    restore_pair fpsr, fpcr, 304
    restore_pair ttbr0_\el, tpidr_el0, 288
    restore_pair elr_\el, spsr_\el, 256
    ldp     x30, x0, [sp, #240]
    msr     sp_el0, x0
    move_registers ldp
    add     sp, sp, #FRAME_BYTES
    eret
.endm
// clang-format on
#else
#include <stdint.h>

struct frame {
    uint64_t x[31], user_sp, pc, pstate;
    uint64_t syndrome, fault_address; /* ESR and FAR */
    uint64_t ttbr0, thread_pointer, fpsr, fpcr;
    _Alignas(16) uint64_t q[32][2];
};
_Static_assert(sizeof(struct frame) == FRAME_BYTES, "the macros above fill it");

#define EXCEPTION_CLASS(frame) ((frame)->syndrome >> 26 & 0x3FU)
#define CLASS_SVC 0x15U
#endif
