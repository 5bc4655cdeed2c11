/* A Normal world that sleeps between commands. */
#include "../puppets/puppet.h"

volatile uint32_t interrupts, faults;

void on_exception(struct frame* frame) {
    faults++;
    frame->pc += 4;
}

static void count(void) { interrupts++; }

static void wake(void) {}

int main(void) {
    gic_set_edge_triggered(TKVM_INTERRUPT, true);
    irq_attach(TKVM_INTERRUPT, IRQ_DEFAULT_PRIORITY, count);
    tick_start(IRQ_DEFAULT_PRIORITY, wake);
    irq_unmask();
    for (;; wait_for_interrupt()) {
        poll();
    }
}
