/* hold(frame) loads every register from a frame, and stores them there again afterwards. Meanwhile
 * it makes the call that x0 names, or else counts x0 down. */
#include "frame.h"

.macro load_registers
    move_vectors ldp
    restore_pair fpsr, fpcr, 304
    ldr     x0, [sp, #296]
    msr     tpidr_el0, x0
    ldp     x30, x0, [sp, #240]
    msr     sp_el0, x0
    move_registers ldp
    add     sp, sp, #FRAME_BYTES
.endm

    .text
    .global hold
hold:
    push_frame el1
    ldr     x1, [sp]
    sub     sp, sp, #FRAME_BYTES
    mov     x0, sp
    mov     x2, #FRAME_BYTES
    bl      memcpy
    load_registers
    tbz     x0, #31, 1f
    smc     #0
    b       2f
1:  sub     x0, x0, #1
    cbnz    x0, 1b
2:  push_frame el1
    mov     x1, x0
    ldr     x0, [sp, #FRAME_BYTES]
    mov     x2, #FRAME_BYTES
    bl      memcpy
    add     sp, sp, #FRAME_BYTES
    load_registers
    ret
