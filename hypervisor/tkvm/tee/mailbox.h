/* Between the TEE and an application's runtime. All that passes is in a mailbox at the start of
 * the instance's data, so the TEE never follows an application's pointer. */
#pragma once

#include "tee_internal_api.h"

#define ENTROPY_BYTES 16U
#define LARGEST_VALUE 440U

enum entry { ENTRY_OPEN, ENTRY_INVOKE, ENTRY_CLOSE };

/* In x0 at an SVC. */
enum service {
    SERVICE_RETURN,
    SERVICE_PANIC,
    SERVICE_ENTROPY,
    SERVICE_LOAD,
    SERVICE_STORE,
    SERVICE_REMOVE,
};

struct stored_object {
    uint16_t id_size, size;
    uint8_t id[TEE_OBJECT_ID_MAX_LEN];
    uint8_t value[LARGEST_VALUE];
};

struct mailbox {
    uint32_t entry, command, types;
    TEE_Result result; /* of the entry point, or of a service */
    TEE_Param params[4];
    TEE_Identity client;
    uint8_t entropy[ENTROPY_BYTES];
    struct stored_object object;
};
