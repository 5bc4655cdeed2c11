// A handler flips bits of its EXC_RETURN. The test chooses them, and who interrupts whom.
#include "cases.h"

enum { NS_HANDLER = 1, NS_THREAD = 2, WITH_FPU = 4, SAVED_FPU = 8 };

KEPT volatile uint32_t flipped, scene;
SHARED static volatile uint32_t shared[2]; // the bits, and whether the handler uses the FPU

#define RETURN_FLIPPED                                                                             \
    "ldr r0, =shared; ldm r0, {r0, r1}; cbz r1, 1f; vmov s0, r0; 1: eor lr, r0; bx lr"
SECURE_ASM(forger, RETURN_FLIPPED)
NON_SECURE_ASM(ns_forger, RETURN_FLIPPED)

// IRQ 20 is pending. If the return succeeds, the UDF shows in which state.
#define BE_INTERRUPTED "cbz r0, 1f; vmov s0, r0; 1: movs r0, #0; msr basepri, r0; isb; udf 0"
SECURE_ASM(thread, BE_INTERRUPTED)
NON_SECURE_ASM(ns_thread, BE_INTERRUPTED)

CASE(forged_return, "") {
    shared[0] = flipped;
    shared[1] = scene & SAVED_FPU;
    CPACR = NS(CPACR) = 0xF00000;
    NSACR = 0xC00;
    if (scene & NS_HANDLER) {
        non_secure_irq(20, 0x80, ns_forger);
    } else {
        secure_irq(20, 0x80, forger);
    }
    if (scene & NS_THREAD) {
        SET(basepri_ns, 0x40);
        pend(20);
        call_ns(ns_thread, scene & WITH_FPU, 0);
    } else {
        SET(basepri, 0x40);
        pend(20);
        call(thread, scene & WITH_FPU, 0);
    }
}
