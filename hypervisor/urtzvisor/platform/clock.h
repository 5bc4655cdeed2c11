// The kernel's time, in ticks of the core's private timers: one every two cycles.
#pragma once

#include "gic.h"

namespace urtz::clock {

inline void start() {
    PRIVATE_WATCHDOG->load = ~0U;
    PRIVATE_WATCHDOG->control = TIMER_RUN | TIMER_RELOAD;
    GICD->priority[PRIVATE_TIMER_IRQ] = 0;
    gic_enable(PRIVATE_TIMER_IRQ);
}

// The counter wraps after 13 s, and the scheduler looks at it far more often.
inline uint64_t now() {
    static uint64_t last;
    last += ~PRIVATE_WATCHDOG->counter - static_cast<uint32_t>(last);
    return last;
}

inline void set_alarm(uint32_t ticks) {
    PRIVATE_TIMER->control = 0;
    PRIVATE_TIMER->event = 1;
    gic_clear_pending(PRIVATE_TIMER_IRQ);
    PRIVATE_TIMER->load = ticks;
    PRIVATE_TIMER->control = TIMER_RUN | TIMER_INTERRUPT;
}

} // namespace urtz::clock
