/* Greets, and then says how many ticks it has counted, after every ten. */
#include "guest.h"

static volatile uint32_t ticks;

static void count(void) { ticks++; }

int main(void) {
    print("hello from the Normal world\n");
    tick_start(IRQ_DEFAULT_PRIORITY, count);
    irq_unmask();
    for (uint32_t said = 0;; wait_for_interrupt()) {
        if (ticks - said >= 10) {
            said += 10;
            report("normal ticks", said);
        }
    }
}
