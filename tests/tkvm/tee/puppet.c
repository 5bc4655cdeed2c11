/* A Normal world that leaves the core to the Secure world between commands. */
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
    for (;;) {
        irq_unmask();
        poll();
        irq_mask();
        smc(TKVM_YIELD, 0, 0, 0);
        wait_for_interrupt();
    }
}
