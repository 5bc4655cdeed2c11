/* The TEE Client API's transport on the virtual TEE device. Its interrupt stays masked in the
 * processor, and only wakes it. */
#include "guest.h"
#include "tee_client_api.h"

#define DISTRIBUTOR(offset) (*(volatile uint32_t*)(VM_GIC_DISTRIBUTOR + (offset)))
#define INTERFACE(offset) (*(volatile uint32_t*)(VM_GIC_INTERFACE + (offset)))
enum { CONTROL = 0, ENABLE_SPIS = 0x104, SPI_TARGETS = 0x820, SPI_TRIGGERS = 0xC08 };
enum { PRIORITY_MASK = 0x04, ACKNOWLEDGE = 0x0C, END = 0x10 };
#define SPURIOUS 1023

uint32_t tkvm_transport_open(struct tkvm_transport* transport, const char* name) {
    (void)name;
    DISTRIBUTOR(SPI_TRIGGERS) = 2U << 2 * VM_TEE_SPI;
    DISTRIBUTOR(SPI_TARGETS) = 1U << 8 * VM_TEE_SPI;
    DISTRIBUTOR(ENABLE_SPIS) = 1U << VM_TEE_SPI;
    DISTRIBUTOR(CONTROL) = 1;
    INTERFACE(PRIORITY_MASK) = 0xF0;
    INTERFACE(CONTROL) = 1;
    *transport = (struct tkvm_transport){(void*)VM_TEE_WINDOW, TKVM_WINDOW_BYTES, 0};
    return TEEC_SUCCESS;
}

uint32_t tkvm_transport_submit(struct tkvm_transport* transport, uint32_t offset) {
    (void)transport;
    return smc(TKVM_SUBMIT, offset) == TKVM_OK ? TEEC_SUCCESS : TEEC_ERROR_COMMUNICATION;
}

uint32_t tkvm_transport_wait(struct tkvm_transport* transport) {
    (void)transport;
    __asm__ volatile("wfi" ::: "memory");
    const uint32_t interrupt = INTERFACE(ACKNOWLEDGE);
    if (interrupt != SPURIOUS) {
        INTERFACE(END) = interrupt;
    }
    return TEEC_SUCCESS;
}

void tkvm_transport_close(struct tkvm_transport* transport) {
    (void)transport;
    *(volatile uint32_t*)VM_TEE_RESET = 1;
}
