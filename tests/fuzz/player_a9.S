// Plays the rounds that player.py has written, on both cores. Any exception starts the next round.
// A round is the address of the next, the SCR, the PSR, timer ticks or 0, r0-r12, SP, LR and PC.
    .syntax unified
    .global _start
    .type _start, %function
_start:
    mvn r0, #15 // where CPU1 waits for an address
    adr r1, _start
    str r1, [r0]
    dsb
    sev
    cps #0x16
    adr r1, to_next_round
    mcr p15, 0, r1, c12, c0, 1 // MVBAR
    adr r1, to_monitor
    mov r0, #1
1:  mcr p15, 0, r0, c1, c1, 0 // SCR
    isb
    mcr p15, 0, r1, c12, c0, 0 // VBAR
    subs r0, #1
    bpl 1b
    b next_round
    .size _start, . - _start

    .balign 32
to_monitor:
    .rept 8
    smc 0
    .endr
to_next_round:
    .rept 8
    nop
    .endr
    .type next_round, %function
next_round:
    setend le
    mov r0, #0
    mcr p15, 0, r0, c1, c1, 0
    isb
    mrc p15, 0, r0, c0, c0, 5
    and r0, #1
    ldr r1, =progress
    add r1, r1, r0, lsl #3
    ldm r1, {r0, r6}
    ldm r0!, {r2-r5}
    add r6, #1
    stm r1, {r2, r6}
    cmp r5, #0
    beq 1f
    mrc p15, 4, r1, c15, c0, 0 // the private peripherals
    str r5, [r1, #0x600]       // the timer's load
    mov r5, #1
    str r5, [r1, #0x60C]
    ldr r5, [r1, #0x10C]       // acknowledge an interrupt, and end it
    str r5, [r1, #0x110]
1:  msr spsr_fsxc, r4
    mcr p15, 0, r3, c1, c1, 0
    mov lr, r0
    ldm lr, {r0-lr}^
    add lr, #60
    ldm lr, {pc}^
    .size next_round, . - next_round
