/* The virtual timer, on the thread's alarm. */
#include "vmm.h"

static uint32_t period, due, last_due;

/* Expiries that were missed while the VM could not run are dropped, and the phase is kept. */
void on_alarm(void) {
    last_due = due;
    raise_irq(NIZZA_TIMER_IRQ);
    if (period) {
        due += ((nizza_now() - due) / period + 1) * period;
        nizza_set_alarm(due);
    }
}

static uint32_t read(uint32_t address, uint32_t* value) {
    switch (address) {
    case NIZZA_TIMER_HZ:
        return give(value, TICK_HZ);
    case NIZZA_TIMER_NOW:
        return give(value, vm_state.exited_at);
    case NIZZA_TIMER_LATENESS:
        if (MEASURE) {
            measure_lateness(vm_state.exited_at - last_due);
        }
        return give(value, vm_state.exited_at - last_due);
    default:
        return NIZZA_UNKNOWN;
    }
}

static uint32_t write(uint32_t address, uint32_t delay) {
    if (address != NIZZA_TIMER_PERIODIC && address != NIZZA_TIMER_ONCE) {
        return NIZZA_UNKNOWN;
    }
    if (delay == 0) {
        nizza_cancel_alarm();
        return NIZZA_OK;
    }
    if (delay < NIZZA_TIMER_SHORTEST || delay > NIZZA_TIMER_LONGEST) {
        return NIZZA_INVALID;
    }
    period = address == NIZZA_TIMER_PERIODIC ? delay : 0;
    due = vm_state.exited_at + delay;
    nizza_set_alarm(due);
    return NIZZA_OK;
}

const struct device timer = {read, write};
