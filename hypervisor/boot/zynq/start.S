/* The first and the last instructions of the FSBL. The BootROM enters it at address 0. */
    .syntax unified
    .arm
    .section .vectors, "ax"
    .global reset
reset:
    b       start
    .rept 7
    b       exception
    .endr

start:
    mov     r0, #0
    mcr     p15, 0, r0, c12, c0, 0      @ VBAR
    ldr     sp, =stack_top
    ldr     r1, =bss_start
    ldr     r2, =bss_end
1:  cmp     r1, r2
    strlo   r0, [r1], #4
    blo     1b
    cpsie   a                           @ so that a failed write is noticed too
    b       boot

exception:
    ldr     sp, =stack_top
    b       on_exception

/* Once the data cache is off, the stack cannot be trusted. */
    .global jump_uncached
    .type jump_uncached, %function
jump_uncached:
    cpsid   a
    mov     r1, #0
    mcr     p15, 0, r1, c1, c0, 0       @ SCTLR
    isb
    mcr     p15, 0, r1, c7, c5, 0       @ the instruction cache and the predictor
    mcr     p15, 0, r1, c8, c7, 0       @ the TLB
    dsb
    isb
    bx      r0
