/* A periodic task. TTC0 interrupts once in each `tick`, and its count then says how late the task
 * is. A second thread reports after each REPORT_EVERY periods, so this one never waits to print. */
#include "guest.h"

#ifndef REPORT_EVERY
#define REPORT_EVERY 100U
#endif
#ifndef SEED
#define SEED 1U
#endif

#define TIMER ((struct ttc*)TTC0_BASE)
#define CYCLES_PER_COUNT 6U
#define KEPT 1024U

/* In the core's cycles. A period is missed if the next one has begun before the task runs. */
volatile uint32_t latencies[KEPT], periods, missed, worst;

static void report_for_ever(void) {
    for (;;) {
        struct nizza_message message;
        nizza_receive(&message);
        report(PARTITION_NAME " periods", periods);
        report(PARTITION_NAME " missed", missed);
        report(PARTITION_NAME " worst cycles", worst);
    }
}

/* The seed decides the phase. */
static void wait_for_phase(void) {
    struct nizza_message message;
    nizza_set_alarm(nizza_now() + SEED * 2654435761U % (TICK_CYCLES / 2));
    nizza_receive(&message);
}

int main(void) {
    static uint64_t stack[256];
    const int32_t reporter = nizza_start(report_for_ever, &stack[256], PRIORITY ? PRIORITY - 1 : 0);

    uint32_t shift = 0;
    while (TICK_CYCLES / CYCLES_PER_COUNT >> shift > 0xFFFF) {
        shift++;
    }
    const uint32_t counts = TICK_CYCLES / CYCLES_PER_COUNT >> shift;
    const uint32_t period_ticks = (counts << shift) * CYCLES_PER_COUNT / 2;
    TIMER->clock[0] = shift ? (shift - 1) << 1 | TTC_PRESCALE : 0;
    TIMER->interval[0] = counts - 1;
    TIMER->enable[0] = TTC_INTERVAL_EVENT;
    wait_for_phase();
    TIMER->control[0] = TTC_NO_WAVE | TTC_INTERVAL_MODE | TTC_RESTART;

    for (uint32_t last_began = nizza_now();;) {
        struct nizza_message message;
        nizza_complete(TTC0_IRQ);
        nizza_receive(&message);
        const uint32_t late = (TIMER->value[0] << shift) * CYCLES_PER_COUNT;
        (void)TIMER->status[0];

        const uint32_t began = nizza_now() - late / 2;
        const uint32_t passed = (began - last_began + period_ticks / 2) / period_ticks;
        last_began = began;
        missed += passed > 1 ? passed - 1 : 0;
        worst = late > worst ? late : worst;
        latencies[periods++ % KEPT] = late;
        if (periods % REPORT_EVERY == 0) {
            nizza_notify((uint32_t)reporter);
        }
    }
}
