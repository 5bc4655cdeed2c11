/* A guest that idles between ticks, and asks in each one's handler how late it is. */
#include "guest.h"

#ifndef REPORT_EVERY
#define REPORT_EVERY 100U
#endif

volatile uint32_t ticks, worst;

static void on_tick(void) {
    const uint32_t late = 2 * nizza_read(NIZZA_TIMER_LATENESS);
    worst = late > worst ? late : worst;
    ticks++;
}

int main(void) {
    tick_start(IRQ_DEFAULT_PRIORITY, on_tick);
    for (uint32_t next = REPORT_EVERY;; next += REPORT_EVERY) {
        while (ticks < next) {
            nizza_idle();
            irq_unmask();
            irq_mask();
        }
        report(PARTITION_NAME " worst cycles", worst);
    }
}
