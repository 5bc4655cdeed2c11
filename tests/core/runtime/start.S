    .syntax unified
    .thumb

    .macro function name, place=.text
    .section \place, "ax"
    .global \name
    .thumb_func
\name:
    .endm

    .macro zero from, to
    ldr r0, =\from
    ldr r1, =\to
1:  stm r0!, {r2-r5}
    cmp r0, r1
    bne 1b
    .endm

    .section .boot, "a"
    .word 0x30004000, reset

    .balign 128
    .global cpu1_boot
cpu1_boot:
    .word 0x30006000, cpu1_main

function reset
    movs r2, #0
    movs r3, #0
    movs r4, #0
    movs r5, #0
    zero 0x30000000, 0x30007000
    zero 0x3000A000, 0x30010000
    b cpu0_main

function call
    mov r3, r0
    mov r0, r1
    mov r1, r2
    bx r3

function call_ns
    push {r4-r11, r12, lr}
    bic r3, r0, #1
    mov r0, r1
    mov r1, r2
    blxns r3
    pop {r4-r11, r12, pc}

function semihost
    bkpt 0xAB
    bx lr

// The default handlers touch no memory until they have a stack that is known to be good.
function unexpected
    mov r0, lr
    movs r1, #1
report:
    mov r2, sp
    movs r3, #0
    msr msplim, r3
    ldr r4, =0xE000ED94 // MPU_CTRL
    str r3, [r4]
    isb
    ldr r3, =0x30007000
    mov sp, r3
    b end_by_exception

function report_gateway, .report_gateway
    sg
    movs r1, #0
    b report

function ns_unexpected, .non_secure
    mov r0, lr
    ldr r1, =report_gateway
    bx r1
