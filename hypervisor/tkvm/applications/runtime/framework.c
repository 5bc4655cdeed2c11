/* An instance's life, and the Internal API's core framework. */
#include <string.h>

#include "runtime.h"

#define SEED_BYTES 48U

struct mailbox mailbox __attribute__((section(".mailbox")));

TEE_Result ask(enum service service) {
    register uint64_t x0 __asm__("x0") = service;
    __asm__ volatile("svc #0" : : "r"(x0) : "memory");
    return mailbox.result;
}

static void answer(TEE_Result result) {
    mailbox.result = result;
    ask(SERVICE_RETURN);
}

/* The TEE discards the instance when it refuses its session, or has closed it. */
void run_instance(void) {
    void* session = NULL;
    TEE_Result result = TA_CreateEntryPoint();
    if (result == TEE_SUCCESS) {
        result = TA_OpenSessionEntryPoint(mailbox.types, mailbox.params, &session);
        if (result == TEE_SUCCESS) {
            answer(result);
            while (mailbox.entry == ENTRY_INVOKE) {
                answer(TA_InvokeCommandEntryPoint(session, mailbox.command, mailbox.types,
                                                  mailbox.params));
            }
            TA_CloseSessionEntryPoint(session);
        }
        TA_DestroyEntryPoint();
    }
    answer(result);
}

void TEE_Panic(TEE_Result code) {
    mailbox.result = code;
    ask(SERVICE_PANIC);
    __builtin_unreachable();
}

TEE_Result TEE_GetPropertyAsIdentity(TEE_PropSetHandle set, const char* name, TEE_Identity* value) {
    static const char identity[] = "gpd.client.identity";
    for (size_t n = 0; n < sizeof identity; n++) {
        if (set != TEE_PROPSET_CURRENT_CLIENT || name[n] != identity[n]) {
            return TEE_ERROR_ITEM_NOT_FOUND;
        }
    }
    *value = mailbox.client;
    return TEE_SUCCESS;
}

void TEE_MemMove(void* destination, const void* source, size_t size) {
    memmove(destination, source, size);
}

int32_t TEE_MemCompare(const void* first, const void* second, size_t size) {
    return memcmp(first, second, size);
}

void TEE_MemFill(void* buffer, uint8_t byte, size_t size) { memset(buffer, byte, size); }

const br_prng_class** random_source(void) {
    static br_hmac_drbg_context generator;
    if (!generator.vtable) {
        uint8_t seed[SEED_BYTES];
        for (size_t at = 0; at < sizeof seed; at += ENTROPY_BYTES) {
            if (ask(SERVICE_ENTROPY) != TEE_SUCCESS) {
                TEE_Panic(mailbox.result);
            }
            memcpy(seed + at, mailbox.entropy, ENTROPY_BYTES);
        }
        br_hmac_drbg_init(&generator, &br_sha256_vtable, seed, sizeof seed);
    }
    return &generator.vtable;
}

void TEE_GenerateRandom(void* buffer, size_t size) {
    const br_prng_class** const source = random_source();
    (*source)->generate(source, buffer, size);
}
