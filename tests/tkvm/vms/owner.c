/* Opens a session, leaves a secret in its window, and says every 100 ms whether both are intact. */
#include <stdbool.h>

#include "guest.h"
#include "tee_client_api.h"
#include "tkvm_keys.h"

#define SECRET 0x5EC2E75EC2E75EC2
#define VIRTUAL_TIMER 27
#define ENABLE_PRIVATE_INTERRUPTS (*(volatile uint32_t*)(VM_GIC_DISTRIBUTOR + 0x100))

static void doze(struct tkvm_transport* transport) {
    uint64_t hertz;
    __asm__("mrs %0, cntfrq_el0" : "=r"(hertz));
    ENABLE_PRIVATE_INTERRUPTS = 1U << VIRTUAL_TIMER;
    __asm__ volatile("msr cntv_tval_el0, %0; msr cntv_ctl_el0, %1" ::"r"(hertz / 10), "r"(1UL));
    for (uint64_t control = 0; !(control & 4);) {
        tkvm_transport_wait(transport); /* for any interrupt */
        __asm__ volatile("mrs %0, cntv_ctl_el0" : "=r"(control));
    }
    __asm__ volatile("msr cntv_ctl_el0, xzr");
}

int main(void) {
    static const TEEC_UUID keys = KEYS_UUID;
    TEEC_Context context;
    TEEC_Session session;
    TEEC_SharedMemory secret = {.size = 8, .flags = TEEC_MEM_INPUT};
    if (TEEC_InitializeContext(NULL, &context) || TEEC_AllocateSharedMemory(&context, &secret) ||
        TEEC_OpenSession(&context, &session, &keys, TEEC_LOGIN_PUBLIC, NULL, NULL, NULL)) {
        return 1;
    }
    *(volatile uint64_t*)secret.buffer = SECRET;
    for (;; doze(&context.transport)) {
        TEEC_Operation operation = {.paramTypes = TEEC_VALUE_INPUT};
        uint32_t origin;
        TEEC_InvokeCommand(&session, KEYS_DELETE, &operation, &origin);
        const bool intact =
            origin == TEEC_ORIGIN_TRUSTED_APP && *(volatile uint64_t*)secret.buffer == SECRET;
        print("session ");
        print_number(session.id);
        print(intact ? " is intact\n" : " is broken\n");
    }
}
