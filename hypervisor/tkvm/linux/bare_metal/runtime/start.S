// A bare-metal guest's start. Its memory is zero, and it runs with caches, at physical addresses.
#include "tkvm_vm.h"

#define PSCI_SYSTEM_OFF 0x84000008
#define PSCI_SYSTEM_RESET 0x84000009
#define DEVICE 0x401 // an accessed block, with attribute 0
#define NORMAL 0x705 // and inner shareable, with attribute 1
#define TRANSLATION 0x803520 // 4 GiB in the low half only; write-back, inner shareable walks
#define MMU_AND_CACHES 0x30D01805

    .section .text.unlikely, "ax" // which the linker puts first
    .global _start
_start:
    ldr x0, =vectors
    msr vbar_el1, x0
    mov x0, #3 << 20 // floating point
    msr cpacr_el1, x0
    mov x0, #0xFF00
    msr mair_el1, x0
    ldr x0, =TRANSLATION
    msr tcr_el1, x0
    adr x0, gibibytes
    msr ttbr0_el1, x0
    isb
    ldr x0, =MMU_AND_CACHES
    msr sctlr_el1, x0
    isb
    ldr x0, =stack_end
    mov sp, x0
    bl main
    cbnz w0, fail
    ldr x0, =PSCI_SYSTEM_OFF
    hvc #0
fail:
    ldr x0, =PSCI_SYSTEM_RESET
    hvc #0

    .balign 64
gibibytes:
    .quad DEVICE, VM_TEE_WINDOW + NORMAL, VM_MEMORY + NORMAL, 0

    .balign 2048
vectors:
    .rept 16
    .balign 128
    b fail
    .endr

    .bss
    .balign 16
    .space 0x10000
stack_end:
