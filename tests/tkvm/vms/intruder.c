/* Asks for what belongs to other VMs and to the kernel, and prints each result. */
#include "guest.h"
#include "tee_client_api.h"
#include "tkvm_keys.h"

#define SESSIONS_TRIED 64

static TEEC_Context context;
static struct tkvm_message* const message = (void*)VM_TEE_WINDOW;

static void report(const char* what, uint32_t number, uint32_t result) {
    print(what);
    print_number(number);
    print(" = ");
    print_number(result);
    print("\n");
}

static uint32_t call_as(uint32_t client, uint32_t function, uint64_t argument) {
    register uint64_t x0 __asm__("x0") = function;
    register uint64_t x1 __asm__("x1") = argument;
    register uint64_t x7 __asm__("x7") = client;
    __asm__ volatile("smc #0" : "+r"(x0) : "r"(x1), "r"(x7) : "memory");
    return x0;
}

/* The answer comes to this VM's own window, whomever it claims to be. */
static uint32_t send_as(uint32_t client, struct tkvm_message request) {
    *message = request;
    message->version = TKVM_MESSAGE_VERSION;
    if (call_as(client, TKVM_SUBMIT, 0) != TKVM_OK) {
        return TEEC_ERROR_COMMUNICATION;
    }
    while (!__atomic_load_n(&message->answered, __ATOMIC_ACQUIRE)) {
        tkvm_transport_wait(&context.transport);
    }
    return message->result;
}

int main(void) {
    TEEC_InitializeContext(NULL, &context);
    uint32_t written = 0;
    for (uint32_t n = 0; n < TKVM_WINDOW_BYTES / 8; n++) {
        written += ((volatile uint64_t*)VM_TEE_WINDOW)[n] != 0;
    }
    report("words in window ", 0, written);

    for (uint32_t id = 1; id < SESSIONS_TRIED; id++) {
        const uint32_t owner = id % TKVM_CLIENTS;
        struct tkvm_message request = {.request = TKVM_CLOSE_SESSION, .session = id};
        report("close ", id, send_as(owner, request));
    }
    for (uint32_t function = TKVM_ATTACH; function <= TKVM_IDENTIFY; function++) {
        if (function != TKVM_SUBMIT) {
            report("as kernel ", function - TKVM_CALL(0), call_as(TKVM_KERNEL, function, 2));
        }
    }
    report("message outside ", 0, call_as(0, TKVM_SUBMIT, TKVM_WINDOW_BYTES));
    const struct tkvm_message outside = {
        .request = TKVM_OPEN_SESSION,
        .types = TKVM_MEMORY | TKVM_INPUT,
        .parameters[0].memory = {TKVM_WINDOW_BYTES + TKVM_PAGE_BYTES, 8},
    };
    report("memory outside ", 0, send_as(0, outside));
    report("PSCI's SYSTEM_OFF ", 0, call_as(0, 0x84000008, 0));
    return *(volatile int*)(VM_TEE_WINDOW + TKVM_WINDOW_BYTES);
}
