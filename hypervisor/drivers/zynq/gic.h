/* The Zynq's interrupt controller. */
#pragma once

#include "zynq.h"

#define GIC_IDS 96U
#define GICD_BASE (MPCORE_BASE + 0x1000U)
#define GICC_BASE (MPCORE_BASE + 0x100U)

#include "../gic_registers.h"

/* Every interrupt becomes Secure, disabled, and an FIQ. */
static inline void gic_start_secure(void) {
    for (uint32_t word = 0; word < GIC_IDS / 32U; ++word) {
        GICD->clear_enable[word] = ~0U;
        GICD->clear_pending[word] = ~0U;
        GICD->non_secure[word] = 0;
    }
    GICD->control = GIC_ENABLE;
    GICC->priority_mask = GIC_OPEN_MASK;
    GICC->control = GIC_ENABLE | GICC_SECURE_AS_FIQ;
}
