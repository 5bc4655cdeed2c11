/* An application's instance, which runs in Secure EL0 and serves one session. */
#pragma once

#include "rtos.h"
#include "storage.h"

#define DATA_BYTES (48U << 10) /* as in tee-application.ld */
#define STACK_BYTES (16U << 10)

/* Where tee-application.ld put its parts; all but `filled_end` and `entry` are at pages. */
struct image {
    uintptr_t base, code_end, constants_end, filled_end, data_end, entry;
};

struct application {
    const char* name;
    uint8_t uuid[UUID_BYTES];
    const struct image* image;
};

/* Generated. The first is the attestation service, and the last has no name. */
extern const struct application applications[];

struct instance {
    const struct application* application; /* NULL once it is gone */
    struct frame registers;
    struct instance_memory {
        _Alignas(PAGE_BYTES) union {
            struct mailbox mailbox;
            uint8_t data[DATA_BYTES];
        };
        uint8_t stack[STACK_BYTES];
    }* memory;
};

/* A reference's `buffer` is a physical address in the Normal world, which the caller has checked.
 */
struct operation {
    uint32_t command, types;
    TEE_Param params[4];
    TEE_Result result;
    uint32_t origin;
};

void instance_create(struct instance* instance, struct instance_memory* memory,
                     const struct application* application, const TEE_Identity* client);
/* Runs an entry point. An instance that faults, panics or is stopped is destroyed. */
void instance_enter(struct instance* instance, enum entry entry, struct operation* operation);
void instance_destroy(struct instance* instance);

/* While `forbidden`, no instance executes another instruction. Call it with interrupts masked. */
void forbid_instances(bool forbidden);
