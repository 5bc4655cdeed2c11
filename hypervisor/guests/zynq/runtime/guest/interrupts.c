#include "runtime.h"

static void (*handlers[GIC_IDS])(void);

void irq_start(void) {
    GICD->control = GIC_ENABLE;
    GICC->priority_mask = 0xFF;
    GICC->control = GIC_ENABLE;
}

void irq_attach(uint32_t id, uint8_t priority, void (*handler)(void)) {
    handlers[id] = handler;
    GICD->priority[id] = priority;
    GICD->targets[id] = 1;
    gic_enable(id);
}

void irq_dispatch(uint32_t id) {
    if (id < GIC_IDS && handlers[id]) {
        handlers[id]();
    }
}

void irq_take(void) {
    const uint32_t acknowledged = GICC->acknowledge;
    if ((acknowledged & GIC_ID_MASK) < GIC_IDS) {
        irq_dispatch(acknowledged & GIC_ID_MASK);
        irq_mask();
        GICC->end_of_interrupt = acknowledged;
    }
}

static struct urtz_event event;
static void (*event_handler)(const struct urtz_event*);

static void on_event(void) {
    event_handler(&event);
    urtz_invoke(URTZ_EVENT_GATE, URTZ_FINISH, 0, 0);
}

int32_t handle_events(void (*handler)(const struct urtz_event*)) {
    event_handler = handler;
    irq_attach(URTZ_EVENT_IRQ, IRQ_DEFAULT_PRIORITY, on_event);
    return urtz_invoke(URTZ_EVENT_GATE, URTZ_CONFIGURE, (uint32_t)&event, 0);
}
