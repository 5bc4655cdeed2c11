/* Every device's interrupt is Secure, whoever drives the device, and becomes a message. It stays
 * disabled until it is completed, so a device can interrupt no more often than its handler runs. */
#include "kernel.h"
#include "private_clock.h"

/* More urgent than any priority or mask that the normal world can set. */
#define DEVICE_PRIORITY 0x40U
#define CPU0 1U

static struct thread* handlers[GIC_IDS];

void interrupts_start(void) {
    gic_start_secure();
    for (uint32_t id = GIC_FIRST_SHARED_ID; id < GIC_IDS; id++) {
        GICD->priority[id] = DEVICE_PRIORITY;
        GICD->targets[id] = CPU0;
    }
    private_clock_start();
}

void take_interrupt(void) {
    const uint32_t acknowledged = GICC->acknowledge;
    const uint32_t id = acknowledged & GIC_ID_MASK;
    if (id >= GIC_IDS) {
        return;
    }
    if (id == PRIVATE_TIMER_IRQ) {
        on_timer();
    } else {
        gic_disable(id);
        handlers[id]->interrupts[id / 32U] |= BIT(id % 32U);
        offer_events(handlers[id]);
    }
    GICC->end_of_interrupt = acknowledged;
}

bool complete_interrupt(struct thread* thread, uint32_t id) {
    if (id >= GIC_IDS || !gic_bit(thread->task->interrupts, id)) {
        return false;
    }
    handlers[id] = thread;
    gic_enable(id);
    return true;
}
