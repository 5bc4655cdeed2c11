/* The transport of a bare-metal Normal world, which is its own kernel. Each context becomes a
 * client, whose identity is the first 16 bytes of the context's name. Use it on CPU0. */
#include "guest.h"
#include "tee_client_api.h"

#define WINDOW_BYTES (256U << 10)

static _Alignas(TKVM_PAGE_BYTES) uint8_t windows[TKVM_CLIENTS - 1][WINDOW_BYTES]
    __attribute__((section(".noinit")));
static volatile uint32_t answered;

static void collect(void) { answered |= (uint32_t)smc(TKVM_COLLECT, 0, 0, 0); }

uint32_t tkvm_transport_open(struct tkvm_transport* transport, const char* name) {
    uint64_t identity[2] = {0};
    name = name ? name : "default";
    memcpy(identity, name, strlen(name) < sizeof identity ? strlen(name) : sizeof identity);
    for (uint32_t client = TKVM_KERNEL + 1; client < TKVM_CLIENTS; client++) {
        uint8_t* const window = windows[client - 1];
        const int64_t result = smc(TKVM_ATTACH, client, (uintptr_t)window, WINDOW_BYTES);
        if (result == TKVM_OK) {
            *transport =
                (struct tkvm_transport){memset(window, 0, WINDOW_BYTES), WINDOW_BYTES, client};
            smc(TKVM_IDENTIFY, client, identity[0], identity[1]); /* an empty name gives none */
            gic_set_edge_triggered(TKVM_INTERRUPT, true);
            irq_attach(TKVM_INTERRUPT, IRQ_DEFAULT_PRIORITY, collect);
            return TEEC_SUCCESS;
        }
        if (result != TKVM_BUSY) {
            return TEEC_ERROR_COMMUNICATION;
        }
    }
    return TEEC_ERROR_BUSY;
}

uint32_t tkvm_transport_submit(struct tkvm_transport* transport, uint32_t offset) {
    const struct call call = {TKVM_SUBMIT, {offset}, (uint32_t)transport->handle};
    return smc_exchange(call).function == TKVM_OK ? TEEC_SUCCESS : TEEC_ERROR_COMMUNICATION;
}

/* It takes IRQs while it waits, even if the program has them masked. */
uint32_t tkvm_transport_wait(struct tkvm_transport* transport) {
    const uint64_t masks = READ_SYSREG(daif);
    irq_mask();
    while (!(answered & BIT(transport->handle))) {
        smc(TKVM_YIELD, 0, 0, 0); /* or an IRQ would put the request off until the next tick */
        wait_for_interrupt();
        irq_unmask();
        isb();
        irq_mask();
    }
    answered &= ~BIT(transport->handle);
    WRITE_SYSREG(daif, masks);
    return TEEC_SUCCESS;
}

void tkvm_transport_close(struct tkvm_transport* transport) {
    smc(TKVM_DETACH, transport->handle, 0, 0);
}
