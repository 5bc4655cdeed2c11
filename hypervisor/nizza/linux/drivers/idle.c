// SPDX-License-Identifier: GPL-2.0-only
// The Secure world cannot trap WFI, so Linux has to say when it is idle, and when it is done.
#include <asm/system_misc.h>
#include <linux/of.h>
#include <linux/pm.h>

#include "calls.h"

static void idle(void) { nizza_call(NIZZA_IDLE, 0, 0); }

static void power_off(void) { nizza_write(NIZZA_VM_STOP, 0); }

static int __init nizza_idle_init(void) {
    if (of_machine_is_compatible("nizza,vm")) {
        arm_pm_idle = idle;
        pm_power_off = power_off;
    }
    return 0;
}
early_initcall(nizza_idle_init);
