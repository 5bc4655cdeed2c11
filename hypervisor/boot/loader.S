/* The first code of both cores, at the start of flash. CPU0 copies the images that run from RAM
 * into place. Then each core sets its cache, and enters the hypervisor or the only guest.
 * It needs no stack. */
#include "system.h"

#define CPU_IDENTITY 0x5001F000
#define ICCTRL 0x50010004
#define CACHE_ENABLE 1
#define CACHE_INVALIDATE 4
#define CACHE_HANDLER_ALLOCATION (CACHE_HANDLERS << 5)
#define CPUWAIT 0x50021118
#define VTOR 0xE000ED08

    .syntax unified
    .section .vectors, "ax"
    .word 0, reset, park, park

    .global reset
    .thumb_func
reset:
    ldr r7, =CPU_IDENTITY
    ldr r7, [r7]
    ldr r6, =ICCTRL
    cbnz r7, enter

    movs r0, #CACHE_ENABLE
    str r0, [r6]
    ldr r0, =payloads
next_payload:
    ldm r0!, {r1, r2} /* where it goes, and its length in 16-byte blocks */
    cbz r2, copied
1:  ldm r0!, {r3, r4, r5, r8}
    stm r1!, {r3, r4, r5, r8}
    subs r2, #1
    bne 1b
    b next_payload
copied:
#if ENTRY_CORE == 1
    ldr r0, =CPUWAIT
    str r2, [r0]
    b park
#endif

enter:
    movs r0, #CACHED_CORES
    lsrs r0, r7
    and r0, #CACHE_ENABLE
    orr r0, #CACHE_INVALIDATE | CACHE_HANDLER_ALLOCATION
    str r0, [r6]
    ldr r0, =ENTRY_VECTORS
    ldr r1, =VTOR
    str r0, [r1]
    dsb
    isb
    ldm r0, {r0, r1}
    mov sp, r0
    bx r1

    .thumb_func
park:
    wfi
    b park

    .macro payload destination, file
    .word \destination, (2f - 1f) / 16
1:  .incbin "\file"
    .space (16 - (. - 1b) % 16) % 16
2:
    .endm

    .section .payloads, "a"
    .balign 4
payloads:
    PAYLOADS
    .word 0, 0
