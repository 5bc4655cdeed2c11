// Plays the rounds that player.py has written, on both cores. Any Secure exception starts the next
// round. A round is the address of the next, EXC_RETURN, CONTROL, SysTick's ticks or 0, the SP, an
// exception frame, and r4-r11.
    .syntax unified
    .section .boot, "a"
    .word stacks, _start

    .text
vectors:
    .word stacks, _start
    .rept 110
    .word next_round
    .endr

    .global _start
    .type _start, %function
_start:
    ldr r0, =0xE000ED08 // VTOR
    ldr r1, =vectors
    str r1, [r0]
    ldr r0, =0x50021110 // INITSVTOR0, and after it INITSVTOR1 and CPUWAIT
    movs r2, #0
    strd r1, r2, [r0, #4]
    svc 0
    .size _start, . - _start

    .type next_round, %function
next_round:
    ldr r7, =0xE000E000
    mrs r0, ipsr
    subs r0, #16
    blo 1f
    movs r1, #1 // an interrupt that stays raised would starve the rounds
    and r2, r0, #31
    lsls r1, r2
    lsrs r0, #5
    add r0, r7, r0, lsl #2
    str r1, [r0, #0x180]
1:  ldr r0, =0x5001F000 // which core this is
    ldr r0, [r0]
    movs r2, #0
    .irp register, msplim, psplim, basepri, primask, primask_ns, faultmask_ns
    msr \register, r2
    .endr
    ldr r1, =stacks
    add r1, r1, r0, lsl #12
    mov sp, r1
    ldr r1, [r7, #0xD24] // SHCSR: the handlers that were cut short are active no more
    mrs r3, ipsr
    cmp r3, #3
    it ls
    bfcls r1, #0, #16
    str r1, [r7, #0xD24]
    add r1, r7, #0x20000
    str r2, [r1, #0xD24]

    ldr r1, =progress
    add r1, r1, r0, lsl #3
    ldrd r0, r8, [r1]
    ldm r0!, {r2-r6}
    add r8, #1
    strd r2, r8, [r1]
    mov lr, r3
    msr control, r4
    msr control_ns, r4
    cbz r5, 1f
    movs r4, #7
    strd r4, r5, [r7, #0x10]
    str r5, [r7, #0x18]
1:  msr psp, r6
    msr psp_ns, r6
    ldm r0!, {r1-r5, r7-r9}
    stm r6, {r1-r5, r7-r9}
    ldm r0, {r4-r11}
    bx lr
    .size next_round, . - next_round
