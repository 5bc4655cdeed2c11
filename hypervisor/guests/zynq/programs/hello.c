/* Says its name, and then how many ticks it has counted, after every ten. */
#include "guest.h"

static volatile uint32_t ticks;

static void on_tick(void) { ticks += tick_acknowledge(); }

int main(void) {
    print("hello from " PARTITION_NAME "\n");
    tick_start(IRQ_DEFAULT_PRIORITY, on_tick);
    irq_unmask();
    for (uint32_t next = 10;; next = ticks / 10 * 10 + 10) {
        while (ticks < next) {
            wait_for_interrupt();
        }
        report(PARTITION_NAME " ticks", ticks);
    }
}
