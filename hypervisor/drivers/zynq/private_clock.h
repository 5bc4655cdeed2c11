/* A kernel's clock and alarm, from the core's private timers. They tick once in two cycles. */
#pragma once

#include "gic.h"

static inline void private_clock_start(void) {
    PRIVATE_WATCHDOG->load = ~0U;
    PRIVATE_WATCHDOG->control = TIMER_RUN | TIMER_RELOAD;
    GICD->priority[PRIVATE_TIMER_IRQ] = 0;
    gic_enable(PRIVATE_TIMER_IRQ);
}

static inline uint32_t private_clock_now(void) { return ~PRIVATE_WATCHDOG->counter; }

static inline void private_clock_set_alarm(uint32_t ticks) {
    PRIVATE_TIMER->control = 0;
    PRIVATE_TIMER->event = 1;
    gic_clear_pending(PRIVATE_TIMER_IRQ);
    PRIVATE_TIMER->load = ticks;
    PRIVATE_TIMER->control = TIMER_RUN | TIMER_INTERRUPT;
}
