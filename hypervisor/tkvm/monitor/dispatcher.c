/* A Secure-payload dispatcher for an RTOS that shares a core with the Normal world.
 *
 * The RTOS is never entered afresh: it is always resumed where it gave up the processor or lost
 * it. Whatever it should attend to reaches it as an FIQ, and that includes the Normal world's
 * calls. So it needs no second stack, and its critical sections hold whenever they are pre-empted.
 *
 * The GIC signals only its most urgent interrupt, and the Secure ones outrank all others. From when
 * an FIQ is raised until it is ended, no IRQ can therefore take the processor away. */
#include <bl31/bl31.h>
#include <bl31/interrupt_mgmt.h>
#include <common/runtime_svc.h>
#include <lib/el3_runtime/context_mgmt.h>
#include <plat/common/platform.h>
#include <platform_def.h>

#include "tkvm_calls.h"
#include "tkvmd.h"

#define MASKED_EL1 SPSR_64(MODE_EL1, MODE_SP_ELX, DISABLE_ALL_EXCEPTIONS)
#define SPSR_FIQ_MASKED (DAIF_FIQ_BIT << SPSR_DAIF_SHIFT)
#define TIMER_MASKED (1U << CNTP_CTL_IMASK_SHIFT)

static cpu_context_t secure;
static cpu_context_t* normal; /* once it has started */
static uintptr_t acknowledged_entry;
static bool call_is_open;
static cpu_context_t* last_interrupted = &secure;

static uint32_t fiq_design(void) { return tkvmd_options & OPTION_FIQ_DESIGN; }

static void trap_secure_fiqs(bool trap) {
    cm_write_scr_el3_bit(SECURE, __builtin_ctz(SCR_FIQ_BIT), trap);
}

/* The general registers are saved on entry to EL3, and restored on exit. EL2 has no Secure side. */
static void leave(uint32_t world) {
    cm_el1_sysregs_context_save(world);
    fpregs_context_save(get_fpregs_ctx(cm_get_context(world)));
    if (!has_option(OPTION_TIME_TRIGGERED)) {
        const u_register_t control = read_cntps_ctl_el1() & ~TIMER_MASKED;
        write_cntps_ctl_el1(world == SECURE ? control | TIMER_MASKED : control);
    }
}

static void enter(uint32_t world) {
    fpregs_context_restore(get_fpregs_ctx(cm_get_context(world)));
    cm_el1_sysregs_context_restore(world);
    cm_set_next_eret_context(world);
}

static void switch_to_secure(void) {
    leave(NON_SECURE);
    enter(SECURE);
}

static void switch_to_normal(void) {
    if (call_is_open) {
        return; /* its SGI is on the way */
    }
    leave(SECURE);
    if (normal == NULL) {
        normal = cm_get_context(NON_SECURE);
        cm_init_my_context(bl31_plat_get_next_image_ep_info(NON_SECURE));
        cm_prepare_el3_exit_ns();
    }
    enter(NON_SECURE);
}

/* Takes the exception on the RTOS's behalf, whose EL1 registers must be in place. */
static void deliver(uint32_t acknowledged) {
    const el3_state_t* state = get_el3state_ctx(&secure);
    write_elr_el1(read_ctx_reg(state, CTX_ELR_EL3));
    write_spsr_el1(read_ctx_reg(state, CTX_SPSR_EL3));
    write_far_el1(acknowledged);
    cm_set_elr_spsr_el3(SECURE, acknowledged_entry, MASKED_EL1);
}

static uint64_t on_secure_interrupt(uint32_t id, uint32_t flags, void* context, void* cookie) {
    last_interrupted = context;
    if (context != &secure) {
        switch_to_secure();
    }
    if (fiq_design() == FIQ_IN_RTOS) {
        return 0;
    }
    const bool masked = read_ctx_reg(get_el3state_ctx(&secure), CTX_SPSR_EL3) & SPSR_FIQ_MASKED;
    if (fiq_design() == FIQ_IN_BOTH || masked) {
        trap_secure_fiqs(false);
    } else {
        deliver(plat_ic_acknowledge_interrupt());
    }
    return 0;
}

static uint64_t on_normal_interrupt(uint32_t id, uint32_t flags, void* context, void* cookie) {
    /* The type is that of what is pending now, which may not be what was signalled. */
    if (context == &secure && has_option(OPTION_PREEMPT)) {
        switch_to_normal();
    }
    return 0;
}

static uintptr_t start(uint32_t options, uintptr_t entry) {
    acknowledged_entry = entry;
    tkvmd_register_power(); /* only now, since PSCI is set up after us */
    tkvmd_apply_options(options);
    trap_secure_fiqs(fiq_design() != FIQ_IN_RTOS);
    cm_write_scr_el3_bit(SECURE, __builtin_ctz(SCR_IRQ_BIT), has_option(OPTION_PREEMPT));
    SMC_RET0(&secure);
}

static uintptr_t take_call(void) {
    if (!call_is_open) {
        SMC_RET1(&secure, 0);
    }
    SMC_SET_GP(&secure, CTX_GPREG_X7, (uint32_t)SMC_GET_GP(normal, CTX_GPREG_X7));
    SMC_RET4(&secure, (uint32_t)SMC_GET_GP(normal, CTX_GPREG_X0), SMC_GET_GP(normal, CTX_GPREG_X1),
             SMC_GET_GP(normal, CTX_GPREG_X2), SMC_GET_GP(normal, CTX_GPREG_X3));
}

static uintptr_t from_secure(uint32_t function, u_register_t first, u_register_t second) {
    switch (function) {
    case MONITOR_START:
        return start(first, second);
    case MONITOR_YIELD:
        switch_to_normal();
        break;
    case MONITOR_TRAP_FIQS:
        trap_secure_fiqs(true);
        break;
    case MONITOR_TAKE_CALL:
        return take_call();
    case MONITOR_ANSWER:
        if (call_is_open) {
            call_is_open = false;
            SMC_SET_GP(normal, CTX_GPREG_X0, first);
        }
        break;
    case MONITOR_LAST_FIQ:
        SMC_RET2(&secure, read_ctx_reg(get_el3state_ctx(last_interrupted), CTX_ESR_EL3),
                 last_interrupted != &secure);
    default:
        SMC_RET1(&secure, SMC_UNK);
    }
    SMC_RET0(&secure);
}

static uintptr_t from_normal(uint32_t function, void* context) {
    if (!TKVM_IS_CALL(function)) {
        SMC_RET1(context, TKVM_UNKNOWN_CALL);
    }
    if (context != normal) {
        SMC_RET1(context, TKVM_DENIED); /* from another core */
    }
    if (function == TKVM_YIELD) {
        SMC_SET_GP(normal, CTX_GPREG_X0, TKVM_OK);
    } else {
        call_is_open = true;
        plat_ic_raise_s_el1_sgi(MONITOR_CALL_SGI, tkvmd_mpidr & MPIDR_AFFINITY_MASK);
    }
    switch_to_secure();
    SMC_RET0(&secure);
}

static uintptr_t on_call(uint32_t function, u_register_t x1, u_register_t x2, u_register_t x3,
                         u_register_t x4, void* cookie, void* context, u_register_t flags) {
    return is_caller_secure(flags) ? from_secure(function, x1, x2) : from_normal(function, context);
}

/* BL31 then leaves for the RTOS, and not for the Normal world. */
static int32_t setup(void) {
    entry_point_info_t* rtos = bl31_plat_get_next_image_ep_info(SECURE);
    rtos->spsr = MASKED_EL1;
    EP_SET_ST(rtos->h.attr, EP_ST_ENABLE);
    bl31_set_next_image_type(SECURE);
    cm_set_context(&secure, SECURE);
    tkvmd_mpidr = read_mpidr_el1();

    uint32_t from_normal_world = 0;
    set_interrupt_rm_flag(from_normal_world, NON_SECURE);
    return register_interrupt_type_handler(INTR_TYPE_S_EL1, on_secure_interrupt,
                                           from_normal_world) |
           register_interrupt_type_handler(INTR_TYPE_NS, on_normal_interrupt, 0);
}

DECLARE_RT_SVC(tkvmd, OEN_TOS_START, OEN_TOS_END, SMC_TYPE_FAST, setup, on_call);
