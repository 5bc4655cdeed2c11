// Plays the rounds that player_a53.py has written, on all four cores. Any exception starts the next.
// A round has four words: the address of the next, timer ticks or 0, the SCR and the PSTATE.
// Double words follow: the PC, the SP and x0-x30.
    .equ MAILBOX, 0x04000DC0

    .macro poke address, value
    ldr x0, =\address
    ldr w1, =\value
    str w1, [x0]
    .endm

    .global _start
    .type _start, %function
_start:
    adr x0, to_next_round
    msr vbar_el3, x0
    ldr x0, =to_el3
    msr vbar_el2, x0
    msr vbar_el1, x0
    mrs x0, mpidr_el1
    tst x0, #3
    b.ne next_round
    mov w2, #3 // the SCP's number for CPU1
1:  poke MAILBOX + 0x14, 16
    poke MAILBOX + 0x18, 0x4404 // set a domain's power
    mov w1, #1
    stp w1, w2, [x0, #4]
    str w1, [x0, #12]
    poke MAILBOX + 4, 0
    poke 0x2B1F0308, 1
    ldr x0, =MAILBOX + 4
2:  ldr w1, [x0]
    tbz w1, #0, 2b
    add w2, w2, #1
    cmp w2, #6
    b.ne 1b
    b next_round
    .size _start, . - _start

    .balign 0x800
to_next_round:
    .rept 16
    b next_round
    .balign 0x80
    .endr

    .type next_round, %function
next_round:
    mrs x0, mpidr_el1
    and x0, x0, #3
    ldr x1, =progress
    add x1, x1, x0, lsl #3
    ldp w30, w6, [x1]
    ldr w2, [x30], #8
    add w6, w6, #1
    stp w2, w6, [x1]
    ldp w2, w3, [x30], #8
    msr scr_el3, x2
    msr spsr_el3, x3
    ldp x2, x3, [x30], #16
    msr elr_el3, x2
    mov sp, x3
    .irp level, 0, 1, 2
    msr sp_el\level, x3
    .endr
    .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29
    ldr x\n, [x30, #8 * \n]
    .endr
    ldr w0, [x30, #-28] // the timer starts last, or those loads would use up its time
    msr cntps_tval_el1, x0
    cmp w0, #0
    cset x0, ne
    msr cntps_ctl_el1, x0
    ldr x0, [x30]
    ldr x30, [x30, #8 * 30]
    eret
    .size next_round, . - next_round

    .section .open, "ax" // to both worlds
to_el3:
    .rept 16
    smc 0
    .balign 0x80
    .endr
