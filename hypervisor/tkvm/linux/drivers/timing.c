// SPDX-License-Identifier: GPL-2.0-only
// Reading /proc/world_switch times round trips to the Secure world with CPU0's cycle counter.
// /proc/world_switch_once times one, which finds the caches as its reader has left them.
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

struct series {
    const char* name;
    int count;
    u32 cycles[SAMPLES];
};

static long time_round_trips(void* argument) {
    struct series* series = argument;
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
    for (int n = 0; n < series->count && !error; n++) {
        struct arm_smccc_res returned;
        local_irq_disable();
        isb();
        const u64 start = read_sysreg(pmccntr_el0);
        arm_smccc_smc(TKVM_YIELD, 0, 0, 0, 0, 0, 0, TKVM_KERNEL, &returned);
        series->cycles[n] = read_sysreg(pmccntr_el0) - start;
        local_irq_enable();
        error = returned.a0 == TKVM_OK ? 0 : -EIO;
    }
    perf_event_release_kernel(counter);
    return error;
}

static int show(struct seq_file* file, void* unused) {
    const struct series* series = file->private;
    for (int first = 0; first < series->count; first += SAMPLES_IN_A_LINE) {
        seq_printf(file, "samples %s cycles", series->name);
        for (int n = first; n < min(first + SAMPLES_IN_A_LINE, series->count); n++)
            seq_printf(file, " %u", series->cycles[n]);
        seq_putc(file, '\n');
    }
    return 0;
}

// Here, because show() runs again whenever its buffer is too small.
static int timing_open(struct inode* inode, struct file* file) {
    struct series* series = kzalloc(sizeof *series, GFP_KERNEL);
    if (!series)
        return -ENOMEM;
    series->name = file->f_path.dentry->d_name.name;
    series->count = (uintptr_t)pde_data(inode);
    const int error = work_on_cpu(0, time_round_trips, series) ?: single_open(file, show, series);
    if (error)
        kfree(series);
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
    if (of_machine_is_compatible("arm,juno")) {
        proc_create_data("world_switch", 0400, NULL, &timing_file, (void*)SAMPLES);
        proc_create_data("world_switch_once", 0400, NULL, &timing_file, (void*)1);
    }
    return 0;
}
device_initcall(tkvm_timing_init);
