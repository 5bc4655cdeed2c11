#include <arch.h>
#include <asm_macros.S>
#include <context.h>

    .global tkvmd_disable_caches, tkvmd_stamping_vectors

/* (start, size) The flush comes second and uses no stack, so that no line is left dirty. */
func tkvmd_disable_caches
    mrs     x2, sctlr_el3
    bic     x2, x2, #SCTLR_C_BIT
    bic     x2, x2, #SCTLR_I_BIT
    msr     sctlr_el3, x2
    isb
    ic      iallu
    b       flush_dcache_range
endfunc tkvmd_disable_caches

/* BL31's own vectors, but that an FIQ from below first notes the counter. Its place in the context
 * is otherwise for external aborts, as is FAR_EL3. */
.macro forward kind, origin
    .balign 128
    .ifc \kind\()_\origin, fiq_aarch64
    msr     far_el3, x30
    mrs     x30, cntpct_el0
    str     x30, [sp, #CTX_EL3STATE_OFFSET + CTX_ESR_EL3]
    mrs     x30, far_el3
    .endif
    b       \kind\()_\origin
.endm

vector_base tkvmd_stamping_vectors
    .irp origin, sp_el0, sp_elx, aarch64, aarch32
    .irp kind, sync_exception, irq, fiq, serror
    forward \kind, \origin
    .endr
    .endr
