/* Each application's objects, in flash. A change happens whole or not at all. */
#pragma once

#include "mailbox.h"

#define UUID_BYTES 16U

/* `owner` is the application's UUID. The object's sizes are checked here. */
TEE_Result storage_load(const uint8_t* owner, struct stored_object* object);
TEE_Result storage_store(const uint8_t* owner, const struct stored_object* object);
TEE_Result storage_remove(const uint8_t* owner, const struct stored_object* object);
