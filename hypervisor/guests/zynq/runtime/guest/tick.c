#include "runtime.h"

#if defined TICK_ON_TTC1
#define TIMER ((struct ttc*)TTC1_BASE)

extern const volatile uint32_t missed_ticks;

void tick_start(uint8_t priority, void (*handler)(void)) {
    const uint32_t counts = (TICK_CYCLES + 3U) / 6;
    uint32_t shift = 0;
    while (counts >> shift > 0xFFFF) {
        shift++;
    }
    TIMER->clock[0] = shift ? (shift - 1) << 1 | TTC_PRESCALE : 0;
    TIMER->interval[0] = ((counts + BIT(shift) / 2) >> shift) - 1;
    TIMER->enable[0] = TTC_INTERVAL_EVENT;
    irq_attach(TICK_IRQ, priority, handler);
    TIMER->control[0] = TTC_NO_WAVE | TTC_INTERVAL_MODE | TTC_RESTART;
}

uint32_t tick_acknowledge(void) {
    static uint32_t counted;
    const uint32_t due = TIMER->status[0] & TTC_INTERVAL_EVENT;
    const uint32_t missed = missed_ticks - counted;
    counted += missed;
    return due + missed;
}
#elif defined TICK_ON_GLOBAL_TIMER
void tick_start(uint8_t priority, void (*handler)(void)) {
    GLOBAL_TIMER->control = 0;
    GLOBAL_TIMER->counter[0] = 0;
    GLOBAL_TIMER->counter[1] = 0;
    GLOBAL_TIMER->comparator[0] = TICK_CYCLES / 2;
    GLOBAL_TIMER->comparator[1] = 0;
    GLOBAL_TIMER->increment = TICK_CYCLES / 2;
    GLOBAL_TIMER->event = 1;
    irq_attach(TICK_IRQ, priority, handler);
    GLOBAL_TIMER->control =
        TIMER_RUN | GLOBAL_TIMER_COMPARE | TIMER_INTERRUPT | GLOBAL_TIMER_REPEAT;
}

uint32_t tick_acknowledge(void) {
    GLOBAL_TIMER->event = 1;
    return 1;
}
#endif
