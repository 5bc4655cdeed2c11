#include "vmm.h"

#define WORDS (NIZZA_IRQ_COUNT / 32U)

static uint32_t pending[WORDS], unmasked[WORDS];

void raise_irq(uint32_t id) { pending[id / 32U] |= BIT(id % 32U); }

static uint32_t first_pending(void) {
    for (uint32_t word = 0; word < WORDS; word++) {
        const uint32_t bits = pending[word] & unmasked[word];
        if (bits) {
            return 32U * word + (uint32_t)__builtin_ctz(bits);
        }
    }
    return NIZZA_IRQ_NONE;
}

bool irq_asserted(void) { return first_pending() != NIZZA_IRQ_NONE; }

static uint32_t read(uint32_t address, uint32_t* value) {
    if (address != NIZZA_IRQ_CLAIM) {
        return NIZZA_UNKNOWN;
    }
    const uint32_t id = first_pending();
    if (id != NIZZA_IRQ_NONE) {
        pending[id / 32U] &= ~BIT(id % 32U);
        vm_counts.injected++;
        vm_counts.injected_timer += id == NIZZA_TIMER_IRQ;
    }
    return give(value, id);
}

/* The kernel knows which devices are this VM's. An interrupt's first unmasking connects it. */
static bool is_usable(uint32_t id) {
    static uint32_t connected[WORDS] = {BIT(NIZZA_NETWORK_IRQ + 1) - 1};
    if (!gic_bit(connected, id) && nizza_complete(id) == 0) {
        connected[id / 32U] |= BIT(id % 32U);
    }
    return gic_bit(connected, id);
}

static uint32_t write(uint32_t address, uint32_t id) {
    if (address != NIZZA_IRQ_MASK && address != NIZZA_IRQ_UNMASK && address != NIZZA_IRQ_COMPLETE) {
        return NIZZA_UNKNOWN;
    }
    if (id >= NIZZA_IRQ_COUNT || (address != NIZZA_IRQ_MASK && !is_usable(id))) {
        return NIZZA_INVALID;
    }
    if (address == NIZZA_IRQ_MASK) {
        unmasked[id / 32U] &= ~BIT(id % 32U);
    } else if (address == NIZZA_IRQ_UNMASK) {
        unmasked[id / 32U] |= BIT(id % 32U);
    } else if (id >= GIC_FIRST_SHARED_ID) {
        nizza_complete(id);
    }
    return NIZZA_OK;
}

const struct device interrupt_controller = {read, write};
