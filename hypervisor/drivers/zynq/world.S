#include "a9.h"

    .syntax unified
    .arm
    .fpu neon

.macro function name
    .section .text.\name, "ax"
    .global \name
    .type \name, %function
\name:
.endm

#define MODES MODE_SUPERVISOR, MODE_ABORT, MODE_UNDEFINED, MODE_IRQ, MODE_FIQ

function save_mode_registers
    .irp mode, MODES
    cps     #\mode
    mrs     r1, spsr
    mov     r2, sp
    stm     r0!, {r1, r2, lr}
    .endr
    stm     r0, {r8-r12}
    cps     #MODE_MONITOR
    bx      lr

function restore_mode_registers
    .irp mode, MODES
    cps     #\mode
    ldm     r0!, {r1, r2, lr}
    mov     sp, r2
    msr     spsr_fsxc, r1
    .endr
    ldm     r0, {r8-r12}
    cps     #MODE_MONITOR
    bx      lr

/* Leaves the former FPEXC in r2. */
.macro open_vfp
    mov     r1, #0xF << 20
    mcr     p15, 0, r1, c1, c0, 2
    isb
    vmrs    r2, fpexc
    mov     r1, #1 << 30
    vmsr    fpexc, r1
.endm

function save_vfp_registers
    open_vfp
    vstm    r0!, {d0-d15}
    vstm    r0!, {d16-d31}
    vmrs    r1, fpscr
    stm     r0, {r1, r2}
    bx      lr

function restore_vfp_registers
    open_vfp
    vldm    r0!, {d0-d15}
    vldm    r0!, {d16-d31}
    ldm     r0, {r1, r2}
    vmsr    fpscr, r1
    vmsr    fpexc, r2
    bx      lr

/* The only way to clear the abort is to take it, so it gets a vector table of its own. */
function take_pending_abort
    dsb
    mrc     p15, 0, r0, c12, c1, 0      @ ISR
    ubfx    r0, r0, #8, #1
    cmp     r0, #0
    bxeq    lr
    mov     r3, lr
    mrc     p15, 0, r2, c12, c0, 1      @ MVBAR
    adr     r1, 1f
    mcr     p15, 0, r1, c12, c0, 1
    isb
    cpsie   a
    isb
    cpsid   a
    mcr     p15, 0, r2, c12, c0, 1
    isb
    bx      r3

    .balign 32
1:  .space  0x10
    subs    pc, lr, #8
