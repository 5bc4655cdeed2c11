// SPDX-License-Identifier: GPL-2.0-only
// The tick comes from the virtual timer. The time of day comes from the core's global timer, which
// counts at the same rate and can be read without an exit.
#include <linux/clockchips.h>
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/moduleparam.h>
#include <linux/of_address.h>
#include <linux/of_irq.h>
#include <linux/sched_clock.h>

#include "calls.h"

#define COUNTER_CONTROL 8
#define COUNTER_ENABLE 1
#define RATING 300

static void __iomem* counter;
static bool report_lateness;
core_param(nizza_lateness, report_lateness, bool, 0444);

static u64 notrace read_clock(void) { return readl_relaxed(counter); }

static unsigned long read_for_delay(void) { return readl_relaxed(counter); }

static struct delay_timer delay = {.read_current_timer = read_for_delay};

static int start(struct clock_event_device* device) {
    nizza_write(NIZZA_TIMER_PERIODIC, delay.freq / HZ);
    return 0;
}

static int stop(struct clock_event_device* device) {
    nizza_write(NIZZA_TIMER_PERIODIC, 0);
    return 0;
}

static struct clock_event_device ticker = {.name = "nizza",
                                           .features = CLOCK_EVT_FEAT_PERIODIC,
                                           .rating = RATING,
                                           .set_state_periodic = start,
                                           .set_state_shutdown = stop};

static irqreturn_t tick(int irq, void* unused) {
    if (report_lateness)
        nizza_read(NIZZA_TIMER_LATENESS); // a VMM that measures records the answer
    ticker.event_handler(&ticker);
    return IRQ_HANDLED;
}

static int __init nizza_timer_init(struct device_node* node) {
    int error = request_irq(irq_of_parse_and_map(node, 0), tick, IRQF_TIMER, "timer", NULL);
    if (error)
        return error;
    delay.freq = nizza_read(NIZZA_TIMER_HZ);
    ticker.cpumask = cpumask_of(0);
    clockevents_register_device(&ticker);

    counter = of_iomap(node, 0);
    if (!counter)
        return 0; // Linux then counts ticks
    writel_relaxed(COUNTER_ENABLE, counter + COUNTER_CONTROL);
    register_current_timer_delay(&delay);
    sched_clock_register(read_clock, 32, delay.freq);
    return clocksource_mmio_init(counter, "global_timer", delay.freq, RATING, 32,
                                 clocksource_mmio_readl_up);
}
TIMER_OF_DECLARE(nizza, "nizza,timer", nizza_timer_init);
