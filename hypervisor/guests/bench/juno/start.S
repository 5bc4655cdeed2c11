// One core in EL3, with its MMU and caches on. Each of the first four gigabytes is itself.
#define CACHED_BLOCK 0x701
#define TCR 0x80803520 // 32-bit addresses, and walks through the caches
#define MMU_AND_CACHES 0x1005

    .section .vectors, "ax"
    .balign 0x800
vectors:
    .rept 16
    .balign 0x80
    b unhandled_exception
    .endr

    .global reset
reset:
    ldr x0, =stack_top
    and sp, x0, #~15
    adr x0, vectors
    msr vbar_el3, x0
    msr cptr_el3, xzr
    mov x0, #0xFF // write-back
    msr mair_el3, x0
    ldr x0, =TCR
    msr tcr_el3, x0
    adr x0, table
    msr ttbr0_el3, x0
    dsb sy
    isb
    mrs x0, sctlr_el3
    mov x1, #MMU_AND_CACHES
    orr x0, x0, x1
    msr sctlr_el3, x0
    isb
    bl main
    b finish

    .balign 64
table:
    .irp gigabyte, 0, 1, 2, 3
    .quad \gigabyte << 30 | CACHED_BLOCK
    .endr
