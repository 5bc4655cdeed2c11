/* What the parts of the Internal API share. They run in Secure EL0, linked into each application.
 */
#pragma once

#include <stdbool.h>

#include <bearssl.h>

#include "mailbox.h"

#define HANDLES 4U
#define KEY_BITS 256U
#define KEY_BYTES (KEY_BITS / 8U)
#define CURVE (&br_ec_p256_m31)

/* As it is stored, up to the last byte of its data. */
struct object_value {
    uint32_t type;
    uint8_t secret[KEY_BYTES];
    uint8_t x[KEY_BYTES];
    uint8_t y[KEY_BYTES];
    uint8_t data[TKVM_LARGEST_OBJECT];
};

struct tee_object {
    enum { OBJECT_FREE, OBJECT_EMPTY, OBJECT_TRANSIENT, OBJECT_PERSISTENT } state;
    uint32_t flags;
    size_t id_size, data_size, position;
    uint8_t id[TEE_OBJECT_ID_MAX_LEN];
    struct object_value value;
};

extern struct mailbox mailbox;

TEE_Result ask(enum service service);
const br_prng_class** random_source(void);

static inline void require(bool rule) {
    if (!rule) {
        TEE_Panic(TEE_ERROR_BAD_PARAMETERS);
    }
}

/* Replaces the room in a buffer by what is needed, and says whether that fits. */
static inline bool fits(size_t* room, size_t needed) {
    const bool enough = *room >= needed;
    *room = needed;
    return enough;
}
