/* Interrupt latency, of a guest or of a task. A timer of its own interrupts once in each period,
 * at a seeded time around the middle, and the handler's first act is to read how late it is. */
#include "guest.h"

#ifndef SAMPLES
#define SAMPLES 30
#endif
#ifndef PERIOD_US
#define PERIOD_US 10000
#endif
#ifndef SEED
#define SEED 1
#endif

#define PERIOD (PERIOD_US * (CORE_HZ / 1000000))

/* In cycles. A debugger reads them, since printing would disturb the next. */
uint32_t latencies[SAMPLES];
static volatile uint32_t taken;

/* The cycles to the next interrupt, which keeps a fifth of the period clear at either end. */
static uint32_t next_interval(void) {
    static uint32_t state = SEED, rest_of_period;
    state = state * 1664525 + 1013904223;
    const uint32_t phase = PERIOD / 5 + (uint32_t)((uint64_t)state * (PERIOD / 5 * 3) >> 32);
    const uint32_t interval = rest_of_period + phase;
    rest_of_period = PERIOD - phase;
    return interval;
}

#if IS_TASK
/* The counters have 16 bits. So one interrupts, behind a prescaler, and another is the clock. */
#define TIMER ((struct ttc*)TTC0_BASE)
#define ALARM 0
#define CLOCK 1
#define CYCLES_PER_COUNT 6
#define PRESCALER_BITS 5

static uint16_t due;

static void set_alarm(void) {
    const uint32_t counts = next_interval() / CYCLES_PER_COUNT >> PRESCALER_BITS;
    TIMER->interval[ALARM] = counts - 1;
    due += counts << PRESCALER_BITS;
}

static void measure(void) {
    urtz_set_port(CAP_TTC0_IRQ, CAP_INTERRUPTS);
    urtz_enable(CAP_TTC0_IRQ);
    TIMER->clock[ALARM] = (PRESCALER_BITS - 1) << 1 | TTC_PRESCALE;
    TIMER->enable[ALARM] = TTC_INTERVAL_EVENT;
    set_alarm();
    TIMER->control[CLOCK] = TTC_NO_WAVE | TTC_RESTART;
    TIMER->control[ALARM] = TTC_NO_WAVE | TTC_RESTART | TTC_INTERVAL_MODE;
    for (; taken < SAMPLES; taken++) {
        uint32_t id;
        urtz_receive_blocking(CAP_INTERRUPTS, &id, sizeof id, NULL);
        const uint16_t late = (uint16_t)(TIMER->value[CLOCK] - due);
        latencies[taken] = late * CYCLES_PER_COUNT;
        (void)TIMER->status[ALARM];
        set_alarm();
        urtz_complete(CAP_TTC0_IRQ);
    }
}
#else
#define CYCLES_PER_COUNT 2

static uint64_t due;

static void set_alarm(void) {
    due += next_interval() / CYCLES_PER_COUNT;
    GLOBAL_TIMER->comparator[0] = (uint32_t)due;
    GLOBAL_TIMER->comparator[1] = (uint32_t)(due >> 32);
    GLOBAL_TIMER->control = TIMER_RUN | GLOBAL_TIMER_COMPARE | TIMER_INTERRUPT;
}

__attribute__((noinline)) static void record(uint32_t now) {
    GLOBAL_TIMER->control = TIMER_RUN;
    GLOBAL_TIMER->event = 1;
    latencies[taken] = (now - (uint32_t)due) * CYCLES_PER_COUNT;
    if (++taken < SAMPLES) {
        set_alarm();
    }
}

static void on_alarm(void) { record(GLOBAL_TIMER->counter[0]); }

static void on_tick(void) { tick_acknowledge(); }

static void measure(void) {
    tick_start(IRQ_DEFAULT_PRIORITY, on_tick);
    irq_attach(GLOBAL_TIMER_IRQ, IRQ_DEFAULT_PRIORITY - 0x10, on_alarm);
    urtz_set_critical(CAP_GLOBAL_TIMER_IRQ, 1);
    set_alarm();
    irq_unmask();
    for (uint32_t completed = 0; completed < SAMPLES;) {
        if (completed == taken) {
            wait_for_interrupt();
        } else {
            completed = taken;
            urtz_complete(CAP_GLOBAL_TIMER_IRQ);
        }
    }
}
#endif

int main(void) {
    measure();
    report("samples", taken);
    return 0;
}
