/* The tick, from the Secure physical timer, and what the harness can read about it. */
#include "kernel.h"

#define TIMER_ENABLE 1U
#define SAMPLES 512U

const uint32_t freertos_tick_hz = 1000000000U / TICK_NANOSECONDS;

volatile uint32_t tick_count;
/* From when a tick fell due to its handler, in counts of the system counter. */
volatile uint64_t tick_worst_lateness;

/* With `measure`: the last ticks, in the three parts of T-KVM's Figures 8 and 9. */
volatile struct {
    uint32_t from_normal, trigger, monitor, rtos;
} fiq_samples[SAMPLES];
volatile uint32_t fiq_sample_count;

static uint64_t period, last_due;

/* Ticks that were missed are made up for. */
void tick_handler(void) {
    last_due = READ_SYSREG(cntps_cval_el1);
    const uint64_t lateness = counter() - last_due;
    const uint64_t ticks = lateness / period + 1;
    WRITE_SYSREG(cntps_cval_el1, last_due + ticks * period);
    isb();
    if (lateness > tick_worst_lateness) {
        tick_worst_lateness = lateness;
    }
    for (uint64_t n = 0; n < ticks; n++) {
        tick_count++;
        tee_tick();
        portYIELD_FROM_ISR(xTaskIncrementTick());
    }
}

void start_tick(void) {
    period = counts_in(TICK_NANOSECONDS);
    irq_attach(SECURE_TIMER_IRQ, 0, tick_handler);
    WRITE_SYSREG(cntps_cval_el1, counter() + period);
    WRITE_SYSREG(cntps_ctl_el1, TIMER_ENABLE);
}

void record_tick(void) {
    const uint64_t done = counter();
    const uint64_t entered = READ_SYSREG(tpidrro_el0); /* see entries.S */
    const struct call last = smc_exchange((struct call){.function = MONITOR_LAST_FIQ});
    const bool trapped = last.function >= last_due && last.function <= entered;
    const uint64_t taken = trapped ? last.function : entered;
    const uint32_t n = fiq_sample_count % SAMPLES;
    fiq_samples[n].from_normal = trapped && last.arguments[0];
    fiq_samples[n].trigger = (uint32_t)(taken - last_due);
    fiq_samples[n].monitor = (uint32_t)(entered - taken);
    fiq_samples[n].rtos = (uint32_t)(done - entered);
    fiq_sample_count++;
}
