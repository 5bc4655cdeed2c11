#include "frame.h"
#include "translation.h"

#define CPTR_NO_TRAPS 0x33FF
#define TCR_EL2_ONES 0x80800000
#define STACK_BITS 16

    .global reset, secondary_reset, start_mmu

/* Keeps x0. */
.macro prepare_core
    adr     x1, vectors
    msr     vbar_el2, x1
    mov     x1, #CPTR_NO_TRAPS
    msr     cptr_el2, x1
    isb
    mrs     x1, mpidr_el1
    and     x1, x1, #3
    adrp    x2, stack_top
    sub     x2, x2, x1, lsl #STACK_BITS
    mov     sp, x2
.endm

    .section .text.reset, "ax"
reset:
    prepare_core
    ldr     x0, =bss_start
    mov     x1, #0
    ldr     x2, =bss_size
    bl      memset
    b       start

secondary_reset:
    prepare_core
    bl      start_mmu
    b       start_secondary

/* Keeps x0, and uses no stack. */
start_mmu:
    mov     x1, #MAIR_ATTRIBUTES
    msr     mair_el2, x1
    ldr     x1, =TCR_TABLES | TCR_EL2_ONES
    msr     tcr_el2, x1
    ldr     x1, =translation_root
    ldr     x1, [x1]
    msr     ttbr0_el2, x1
    dsb     sy
    tlbi    alle2
    ic      iallu
    dsb     sy
    isb
    mrs     x1, sctlr_el2
    mov     x2, #SCTLR_MMU | SCTLR_CACHES
    orr     x1, x1, x2
    msr     sctlr_el2, x1
    isb
    ret

    .balign 2048
vectors:
    .rept 4
    vector  exception_entry
    vector  irq_entry
    vector  exception_entry
    vector  exception_entry
    .endr

exception_entry:
    push_frame el2
    bl      on_exception
    b       resume

irq_entry:
    push_frame el2
    bl      on_irq
resume:
    mov     x0, sp
    resume_frame el2
