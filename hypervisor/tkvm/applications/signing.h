/* Stored signing keys, for both sample applications. */
#pragma once

#include "tee_internal_api.h"

#define VALUE TEE_PARAM_TYPE_VALUE_INPUT
#define IN TEE_PARAM_TYPE_MEMREF_INPUT
#define OUT TEE_PARAM_TYPE_MEMREF_OUTPUT
#define NONE TEE_PARAM_TYPE_NONE

TEE_Result generate_key(const void* id, size_t id_size);
TEE_Result give_public_key(const void* id, size_t id_size, TEE_Param* key);
TEE_Result sign(const void* id, size_t id_size, const void* message, size_t size,
                TEE_Param* signature);
