/* guest.h's interrupts, tick and console, on the VMM's devices. */
#include "runtime.h"

static void (*handlers[NIZZA_IRQ_COUNT])(void);

void irq_start(void) {}

/* The virtual controller has no priorities. */
void irq_attach(uint32_t id, uint8_t priority, void (*handler)(void)) {
    (void)priority;
    handlers[id] = handler;
    nizza_write(NIZZA_IRQ_UNMASK, id);
}

void irq_dispatch(uint32_t id) {
    if (id < NIZZA_IRQ_COUNT && handlers[id]) {
        handlers[id]();
    }
}

void irq_take(void) {
    const uint32_t id = nizza_read(NIZZA_IRQ_CLAIM);
    irq_dispatch(id);
    irq_mask();
    if (id >= GIC_FIRST_SHARED_ID && id < NIZZA_IRQ_COUNT) {
        nizza_write(NIZZA_IRQ_COMPLETE, id);
    }
}

void tick_start(uint8_t priority, void (*handler)(void)) {
    irq_attach(TICK_IRQ, priority, handler);
    nizza_write(NIZZA_TIMER_PERIODIC, TICK_CYCLES / 2);
}

uint32_t tick_acknowledge(void) { return 1; }

void print(const char* text) {
    for (; *text; text++) {
        nizza_write(NIZZA_SERIAL_DATA, (uint8_t)*text);
    }
}

/* The linker puts this around main. After it the shared runtime would hold the core in a WFI. */
int __real_main(void);
int __wrap_main(void) {
    __real_main();
    return (int)nizza_write(NIZZA_VM_STOP, 0);
}
