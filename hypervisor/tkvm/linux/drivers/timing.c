// SPDX-License-Identifier: GPL-2.0-only
// Reading /proc/world_switch times round trips to the Secure world with CPU0's cycle counter.
#include <linux/arm-smccc.h>
#include <linux/of.h>
#include <linux/perf_event.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "calls.h"

#define SAMPLES 1000
#define SAMPLES_IN_A_LINE 100
#define CYCLE_COUNTER_INDEX 0 // among the counters of Linux's driver

static long time_round_trips(void* argument) {
    u32* cycles = argument;
    // perf only starts the counter, and keeps others from it.
    struct perf_event_attr wanted = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof wanted,
        .config = PERF_COUNT_HW_CPU_CYCLES,
        .pinned = true,
    };
    struct perf_event* counter = perf_event_create_kernel_counter(&wanted, 0, NULL, NULL, NULL);
    if (IS_ERR(counter))
        return PTR_ERR(counter);
    int error = counter->hw.idx == CYCLE_COUNTER_INDEX ? 0 : -EBUSY;
    for (int n = 0; n < SAMPLES && !error; n++) {
        struct arm_smccc_res returned;
        local_irq_disable();
        isb();
        const u64 start = read_sysreg(pmccntr_el0);
        arm_smccc_smc(TKVM_YIELD, 0, 0, 0, 0, 0, 0, TKVM_KERNEL, &returned);
        cycles[n] = read_sysreg(pmccntr_el0) - start;
        local_irq_enable();
        error = returned.a0 == TKVM_OK ? 0 : -EIO;
    }
    perf_event_release_kernel(counter);
    return error;
}

static int show(struct seq_file* file, void* unused) {
    const u32* cycles = file->private;
    for (int n = 0; n < SAMPLES; n++) {
        if (n % SAMPLES_IN_A_LINE == 0)
            seq_puts(file, "samples world_switch cycles");
        seq_printf(file, " %u%s", cycles[n], (n + 1) % SAMPLES_IN_A_LINE ? "" : "\n");
    }
    return 0;
}

// Here, because show() runs again whenever its buffer is too small.
static int timing_open(struct inode* inode, struct file* file) {
    u32* cycles = kcalloc(SAMPLES, sizeof *cycles, GFP_KERNEL);
    if (!cycles)
        return -ENOMEM;
    const int error = work_on_cpu(0, time_round_trips, cycles) ?: single_open(file, show, cycles);
    if (error)
        kfree(cycles);
    return error;
}

static int timing_release(struct inode* inode, struct file* file) {
    kfree(((struct seq_file*)file->private_data)->private);
    return single_release(inode, file);
}

static const struct proc_ops timing_file = {
    .proc_open = timing_open,
    .proc_read = seq_read,
    .proc_release = timing_release,
};

static int __init tkvm_timing_init(void) {
    if (of_machine_is_compatible("arm,juno"))
        proc_create("world_switch", 0400, NULL, &timing_file);
    return 0;
}
device_initcall(tkvm_timing_init);
