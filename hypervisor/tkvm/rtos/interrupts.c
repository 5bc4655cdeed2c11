#include "kernel.h"

bool switch_is_due;
static void (*handlers[GIC_IDS])(void);

void irq_attach(uint32_t id, uint8_t priority, void (*handler)(void)) {
    configASSERT(id < GIC_IDS && priority < 0x80);
    handlers[id] = handler;
    gic_set_non_secure(id, false);
    gic_route(id, priority);
}

/* The same in all three designs. Only now has a level's cause gone, so the RTOS always ends it. */
static struct frame* handle(struct frame* frame, uint32_t acknowledged) {
    const uint32_t id = acknowledged & GIC_ID_MASK;
    if (id >= GIC_IDS) {
        return frame;
    }
    if (handlers[id]) {
        handlers[id]();
    } else {
        gic_disable(id); /* Trusted Firmware-A enables some for devices that we do not drive */
    }
    GICC->end_of_interrupt = acknowledged;
    if (!switch_is_due) {
        return frame;
    }
    switch_is_due = false;
    return switch_tasks(frame);
}

static struct frame* finish(struct frame* frame, uint32_t acknowledged) {
    if ((MONITOR_OPTIONS & OPTION_MEASURE) && acknowledged == SECURE_TIMER_IRQ) {
        record_tick();
    }
    return frame;
}

struct frame* on_fiq(struct frame* frame) {
    const uint32_t acknowledged = GICC->acknowledge;
    frame = handle(frame, acknowledged);
    if ((MONITOR_OPTIONS & OPTION_FIQ_DESIGN) != FIQ_IN_RTOS) {
        smc(MONITOR_TRAP_FIQS, 0, 0, 0);
    }
    return finish(frame, acknowledged);
}

struct frame* on_acknowledged_fiq(struct frame* frame) {
    const uint32_t acknowledged = (uint32_t)frame->fault_address;
    return finish(handle(frame, acknowledged), acknowledged);
}
