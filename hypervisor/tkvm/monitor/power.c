/* PSCI, less what would let the Normal world stop the RTOS and go on running. */
#include <lib/psci/psci.h>
#include <lib/psci/psci_lib.h>
#include <lib/smccc.h>

#include "tkvmd.h"

#define AS_SMC64(function) ((function) | (SMC_64 << FUNCID_CC_SHIFT))

static bool is_refused(uint32_t function, u_register_t argument) {
    switch (AS_SMC64(function)) {
    case AS_SMC64(PSCI_CPU_OFF):
    case AS_SMC64(PSCI_MEM_PROTECT): /* erases flash, with FIQs masked */
    case PSCI_SYSTEM_SUSPEND_AARCH64:
        return true;
    case PSCI_CPU_SUSPEND_AARCH64:
        return psci_get_pstate_type(argument) == PSTATE_TYPE_POWERDOWN;
    case PSCI_CPU_ON_AARCH64: /* its monitor would not be coherent with this core's */
        return !has_option(OPTION_CACHES);
    default:
        return false;
    }
}

__typeof__(psci_smc_handler) __real_psci_smc_handler, __wrap_psci_smc_handler;

u_register_t __wrap_psci_smc_handler(uint32_t function, u_register_t x1, u_register_t x2,
                                     u_register_t x3, u_register_t x4, void* cookie, void* context,
                                     u_register_t flags) {
    /* The port counts on the Cortex-A57s, and panics if the SCP cannot start one. */
    if (AS_SMC64(function) == PSCI_CPU_ON_AARCH64 && ((x1 ^ tkvmd_mpidr) & MPIDR_CLUSTER_MASK)) {
        return (u_register_t)PSCI_E_INVALID_PARAMS;
    }
    if (is_resident() && is_refused(function, x1)) {
        return (u_register_t)PSCI_E_DENIED;
    }
    return __real_psci_smc_handler(function, x1, x2, x3, x4, cookie, context, flags);
}

/* From this Linux learns which core it must keep. */
static int32_t migrate_info(u_register_t* resident) {
    *resident = tkvmd_mpidr & MPIDR_AFFINITY_MASK;
    return PSCI_TOS_NOT_UP_MIG_CAP;
}

void tkvmd_register_power(void) {
    static const spd_pm_ops_t hooks = {.svc_migrate_info = migrate_info};
    psci_register_spd_pm_hook(&hooks);
}
