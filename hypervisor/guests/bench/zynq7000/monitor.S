/* An SMC swaps the worlds' registers, and hands r0 across. Each world's wait on a stack of its
 * own, as a struct world. */
#include "a9.h"

#define MODE_REGISTERS_BYTES 80

    .syntax unified
    .arm
    .text
    .balign 32
    .global monitor_vectors
monitor_vectors:
    b       .
    b       .
    srsdb   sp!, #MODE_MONITOR
    push    {r1-r12}
    mov     r4, r0
    mrc     p15, 0, r5, c1, c1, 0       @ SCR
    bic     r1, r5, #SCR_NON_SECURE
    mcr     p15, 0, r1, c1, c1, 0
    isb
    sub     sp, sp, #MODE_REGISTERS_BYTES
    mov     r0, sp
    bl      save_mode_registers

    ldr     r1, =waiting_world
    ldr     r0, [r1]
    str     sp, [r1]
    add     sp, r0, #MODE_REGISTERS_BYTES

    bl      restore_mode_registers
    eor     r5, r5, #SCR_NON_SECURE
    mcr     p15, 0, r5, c1, c1, 0
    mov     r0, r4
    pop     {r1-r12}
    rfeia   sp!
