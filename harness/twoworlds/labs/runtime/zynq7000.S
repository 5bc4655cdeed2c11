/* The start-up of either world. The Non-secure program has segment 1 of the DDR. */
#include "lab.h"
#include "zynq/a9.h"

#define NON_SECURE_START 0x04000000
#define TZ_DDR_RAM 0xF8000430
#define SLCR_UNLOCK 0xF8000008

    .section .vectors, "ax"
vectors:
    b reset
    .rept 7
    b fault
    .endr

function reset
    ldr sp, =stack_top
    ldr r0, =vectors
    mcr p15, 0, r0, c12, c0, 0 /* VBAR */
#if SECURE
    ldr r0, =monitor_vectors
    mcr p15, 0, r0, c12, c0, 1 /* MVBAR */
    cps #MODE_MONITOR
    ldr sp, =stack_top - 0x800
    cps #MODE_SUPERVISOR
    ldr r0, =SLCR_UNLOCK
    ldr r1, =0xDF0D
    str r1, [r0]
#endif
    b run_main
end_function reset

function fault
    ldr sp, =stack_top
    b fault_handler
end_function fault

#if SECURE
    .balign 32
function monitor_vectors
    b fault
    b fault
    b smc_handler
    b fault
    b fault
    b fault
    b interrupt /* IRQ */
    b interrupt /* FIQ */
end_function monitor_vectors

    .weak smc_handler, secure_interrupt
    .set smc_handler, fault
    .set secure_interrupt, fault

function interrupt
    sub lr, lr, #4
    push {r0-r3, r12, lr}
    bl secure_interrupt
    ldm sp!, {r0-r3, r12, pc}^
end_function interrupt

function start_non_secure
    ldr r0, =TZ_DDR_RAM
    ldr r1, [r0]
    orr r1, r1, #2
    str r1, [r0]
    dsb
    cpsid if, #MODE_MONITOR
    mrc p15, 0, r0, c1, c1, 0
    orr r0, r0, #SCR_NON_SECURE
    mcr p15, 0, r0, c1, c1, 0
    mov r0, #MODE_SUPERVISOR
    msr spsr_cxsf, r0
    ldr lr, =NON_SECURE_START
    movs pc, lr
end_function start_non_secure
#endif
