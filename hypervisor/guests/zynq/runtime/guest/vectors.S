/* The entries are weak, so that a kernel or a test can bring its own. */
#include "a9.h"

    .syntax unified
    .arm
    .section .vectors, "ax"
    .global reset, missed_ticks
reset:
    b       1f
    b       undefined_entry
    b       svc_entry
    b       prefetch_abort_entry
    b       data_abort_entry
    b       .
    b       irq_entry
    b       .
missed_ticks:                           @ at URTZ_MISSED_TICKS_OFFSET
    .word   0

1:  adr     r0, reset
    mcr     p15, 0, r0, c12, c0, 0      @ VBAR
    mov     r0, #0xF << 20
    mcr     p15, 0, r0, c1, c0, 2       @ CPACR
    isb
    mov     r0, #1 << 30
    vmsr    fpexc, r0
    ldr     r0, =stack_top
    .irp mode, MODE_IRQ, MODE_ABORT, MODE_UNDEFINED, MODE_SUPERVISOR
    cps     #\mode
    mov     sp, r0
    sub     r0, r0, #1024
    .endr
    b       start

.macro entry name
    .weak   \name
    .type   \name, %function
\name:
.endm

entry undefined_entry
entry svc_entry
entry prefetch_abort_entry
entry data_abort_entry
    mrs     r0, cpsr
    mov     r1, lr
    b       unhandled_exception

entry irq_entry
    sub     lr, lr, #4
    srsdb   sp!, #MODE_SUPERVISOR
    cps     #MODE_SUPERVISOR
    push    {r0-r4, r12, lr}
    vmrs    r0, fpscr
    push    {r0}
    vpush   {d0-d7}
    vpush   {d16-d31}
    mov     r4, sp
    bic     sp, sp, #7
    bl      irq_take
    mov     sp, r4
    vpop    {d16-d31}
    vpop    {d0-d7}
    pop     {r0}
    vmsr    fpscr, r0
    pop     {r0-r4, r12, lr}
    rfeia   sp!
