// Reset, the vectors, and the way from any level to any other.
#define STACK 0x2000

    .section .start, "ax"
    .global reset
reset:
    mov x18, #0
    mrs x0, mpidr_el1
    and x0, x0, #3
    ldr x1, =stacks + STACK
    mov x2, #4 * STACK
    madd x1, x0, x2, x1
    msr spsel, #1
    mov sp, x1
    add x1, x1, #STACK
    msr sp_el2, x1
    add x1, x1, #STACK
    msr sp_el1, x1
    add x1, x1, #STACK
    msr spsel, #0
    mov sp, x1
    b start

    .text
// While x18 is not 0, each level passes a synchronous exception upwards, and EL3 does the move.
    .global go
go: mov x18, #1
    smc #0
move:
    mov x18, #0
    mrs x1, scr_el3
    bfi x1, x0, #0, #1
    msr scr_el3, x1
    and x0, x0, #~1
    eor x0, x0, #0x3C0
    msr spsr_el3, x0
    msr elr_el3, x30
    eret

.macro vectors level
    .balign 0x800
    .global vectors_el\level
vectors_el\level:
    .set offset, 0
    .rept 16
    .balign 0x80
    .if offset % 0x200 == 0
    .if \level == 3
    cbnz x18, move
    .else
    cbnz x18, go
    .endif
    .endif
    sub sp, sp, #272
    stp x0, x1, [sp]
    mov x0, #\level
    movk x0, #offset, lsl #32
    b enter_el\level
    .set offset, offset + 0x80
    .endr

enter_el\level:
    stp x30, x0, [sp, #240]
    mrs x0, elr_el\level
    mrs x1, spsr_el\level
    bl handle
    msr elr_el\level, x0
    msr spsr_el\level, x1
    ldr x30, [sp, #240]
    ldp x0, x1, [sp]
    add sp, sp, #272
    eret
.endm

.macro each_pair operation
    \operation x2, x3, [sp, #16]
    \operation x4, x5, [sp, #32]
    \operation x6, x7, [sp, #48]
    \operation x8, x9, [sp, #64]
    \operation x10, x11, [sp, #80]
    \operation x12, x13, [sp, #96]
    \operation x14, x15, [sp, #112]
    \operation x16, x17, [sp, #128]
    \operation x18, x19, [sp, #144]
.endm

// Takes and gives the ELR and the SPSR. C code itself preserves x20 to x29.
handle:
    stp x0, x1, [sp, #256]
    each_pair stp
    mov x18, #0
    mov x19, x30
    mov x0, sp
    bl dispatch
    mov x30, x19
    each_pair ldp
    ldp x0, x1, [sp, #256]
    ret

    vectors 1
    vectors 2
    vectors 3

    .section .kept, "aw"
    .balign 16
stacks:
    .space 16 * STACK
