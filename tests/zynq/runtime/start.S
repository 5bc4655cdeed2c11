// Both cores' start, and the three vector tables.
    .syntax unified
    .arm

    .equ STACK, 0x1000

    .macro function name
    .global \name
    .type \name, %function
\name:
    .endm

    .section .start, "ax"
function reset
function cpu1_reset
    mrc p15, 0, r0, c0, c0, 5
    and r0, r0, #1
    ldr r1, =stacks
    add r1, r1, r0, lsl #15
    .irp mode, 0x11, 0x12, 0x13, 0x16, 0x17, 0x1B, 0x1F
    cps #\mode
    add r1, r1, #STACK
    mov sp, r1
    .endr
    add sp, sp, #STACK

    adr r1, vectors + 64
    mcr p15, 0, r1, c12, c0, 1
    cps #0x16
    .irp ns, 1, 0
    mov r1, #\ns
    mcr p15, 0, r1, c1, c1, 0
    isb
    adr r1, vectors + 32 * \ns
    mcr p15, 0, r1, c12, c0, 0
    .endr
    cps #0x1F
    b start

    .balign 32
    .global vectors
vectors:
    .irp table, 0, 1, 2
    .irp exception, 0, 1, 2, 3, 4, 5, 6, 7
    b enter_\table\exception
    .endr
    .endr

    .irp table, 0, 1, 2
    .irp exception, 0, 1, 2, 3, 4, 5, 6, 7
enter_\table\exception:
    sub sp, sp, #8
    push {r0-r12, lr}
    ldr r0, =\table << 16 | \exception
    b handle
    .endr
    .endr

// Completes a struct Frame.
handle:
    mrs r1, cpsr
    str r1, [sp, #56]
    mrs r1, spsr
    push {r0, r1}
    mov r0, sp
    bl dispatch
    pop {r0, r1}
    msr spsr_fsxc, r1
    pop {r0-r12, lr}
    add sp, sp, #8
    movs pc, lr

function load
    mov r1, r0
    movw r0, #0xBAD
    ldr r0, [r1]
    bx lr
    .size load, . - load

function load_byte
    mov r1, r0
    movw r0, #0xBAD
    ldrb r0, [r1]
    bx lr

function store
    str r1, [r0]
    dsb
    isb
function return_to_caller
    bx lr
    .size store, . - store

function jump
    mov r1, r0
    movw r0, #0xBAD
    bx r1
    .ltorg

    .section .kept, "aw", %nobits
    .balign 8
stacks:
    .space 2 * 8 * STACK
