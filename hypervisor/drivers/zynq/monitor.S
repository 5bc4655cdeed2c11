/* Every way into and out of a kernel, for uRTZVisor and for Nizza. monitor.h says what it calls.
 *
 * The kernel runs in Monitor mode with all exceptions masked, on one stack that is empty whenever
 * a partition runs. So while one does, the Monitor's stack pointer is free to point at that
 * partition's context, and an exception saves everything without needing a spare register.
 *
 * FIQs, external aborts and a guest's SMC come to the Monitor by themselves. A task's SVC and
 * faults go to the Secure vectors instead, where one SMC passes them on. */
#include "a9.h"
#include "monitor.h"

#define CONTEXT_PC 60
#define CONTEXT_CPSR 64
#define SCR_KERNEL (SCR_MONITOR_FIQ | SCR_MONITOR_ABORT)

    .syntax unified
    .arm
    .section .vectors, "ax"
    .global reset
reset:
secure_vectors:
    b       start
    .rept 7
    smc     #0
    .endr

monitor_vectors:
    b       .
    b       .
    b       call
    b       prefetch_abort
    b       data_abort
    b       .
    b       .
    b       fiq

.macro entry name, trap, distance
\name:
    sub     lr, lr, #\distance
    stm     sp, {r0-r14}^
    mov     r0, #\trap
    b       enter
.endm

    entry   call, TRAP_CALL, 0
    entry   prefetch_abort, TRAP_PREFETCH_ABORT, 4
    entry   data_abort, TRAP_DATA_ABORT, 8
    entry   fiq, TRAP_FIQ, 4

enter:
    mrs     r2, spsr
    str     lr, [sp, #CONTEXT_PC]
    str     r2, [sp, #CONTEXT_CPSR]
    mov     r1, sp
    ldr     sp, =stack_top
    mov     r2, #SCR_KERNEL
    mcr     p15, 0, r2, c1, c1, 0
    isb
    bl      on_trap

/* r0 is the context to resume, and r1 whether it is a guest's. */
leave:
    mov     sp, r0
    ldr     lr, [sp, #CONTEXT_PC]
    ldr     r2, [sp, #CONTEXT_CPSR]
    msr     spsr_fsxc, r2
    orr     r1, r1, #SCR_KERNEL
    mcr     p15, 0, r1, c1, c1, 0
    clrex
    ldm     sp, {r0-r14}^
    movs    pc, lr

start:
    cpsid   aif, #MODE_MONITOR
    mov     r0, #SCR_KERNEL
    mcr     p15, 0, r0, c1, c1, 0
    adr     r0, secure_vectors
    mcr     p15, 0, r0, c12, c0, 0
    adr     r0, monitor_vectors
    mcr     p15, 0, r0, c12, c0, 1
    isb
    ldr     sp, =stack_top
    ldr     r0, =bss_start
    ldr     r1, =bss_end
    mov     r2, #0
    mov     r3, #0
1:  stm     r0!, {r2, r3}
    cmp     r0, r1
    blo     1b
    bl      on_boot
    b       leave

/* Each returns the link register and the SPSR of a mode. */
.macro saved_by name, mode
    .global \name
    .type \name, %function
\name:
    cps     #\mode
    mov     r0, lr
    mrs     r1, spsr
    cps     #MODE_MONITOR
    bx      lr
.endm

    saved_by saved_by_svc, MODE_SUPERVISOR
    saved_by saved_by_abort, MODE_ABORT
    saved_by saved_by_undefined, MODE_UNDEFINED
    .ltorg
