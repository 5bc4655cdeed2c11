// SPDX-License-Identifier: GPL-2.0-only
// The VMM's counts, as /proc/nizza: exits for calls, exits for interrupts, injected interrupts, and
// those of them that were the timer's.
#include <linux/of.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "calls.h"

static int show(struct seq_file* file, void* unused) {
    seq_printf(file, "%u %u %u %u\n", nizza_read(NIZZA_VM_CALL_EXITS),
               nizza_read(NIZZA_VM_INTERRUPT_EXITS), nizza_read(NIZZA_VM_INJECTED),
               nizza_read(NIZZA_VM_INJECTED_TIMER));
    return 0;
}

static int __init nizza_counts_init(void) {
    if (of_machine_is_compatible("nizza,vm"))
        proc_create_single("nizza", 0444, NULL, show);
    return 0;
}
device_initcall(nizza_counts_init);
