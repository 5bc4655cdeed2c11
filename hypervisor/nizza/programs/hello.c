/* A guest. It says its name, and then how many ticks it has counted, after every ten. */
#include "guest.h"

volatile uint32_t ticks;

static void on_tick(void) { ticks += tick_acknowledge(); }

int main(void) {
    print("hello from " PARTITION_NAME "\n");
    tick_start(IRQ_DEFAULT_PRIORITY, on_tick);
    for (uint32_t next = 10;; next = ticks / 10 * 10 + 10) {
        while (ticks < next) {
            nizza_idle(); /* with IRQs masked, so that none comes just before */
            irq_unmask();
            irq_mask();
        }
        report(PARTITION_NAME " ticks", ticks);
    }
}
