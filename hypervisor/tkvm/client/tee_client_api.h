/* The GlobalPlatform TEE Client API, version 1.0. Link tee_client.c and a transport.
 *
 * A context serves one thread at a time. Allocated memory lies in the context's window and is never
 * copied; any other memory is copied through the window for each operation. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "tkvm_message.h"
#include "tkvm_transport.h"

#define TEEC_CONFIG_SHAREDMEM_MAX_SIZE (TKVM_LARGEST_WINDOW - TKVM_PAGE_BYTES)

#define TEEC_SUCCESS 0x00000000U
#define TEEC_ERROR_GENERIC 0xFFFF0000U
#define TEEC_ERROR_ACCESS_DENIED 0xFFFF0001U
#define TEEC_ERROR_CANCEL 0xFFFF0002U
#define TEEC_ERROR_ACCESS_CONFLICT 0xFFFF0003U
#define TEEC_ERROR_EXCESS_DATA 0xFFFF0004U
#define TEEC_ERROR_BAD_FORMAT 0xFFFF0005U
#define TEEC_ERROR_BAD_PARAMETERS 0xFFFF0006U
#define TEEC_ERROR_BAD_STATE 0xFFFF0007U
#define TEEC_ERROR_ITEM_NOT_FOUND 0xFFFF0008U
#define TEEC_ERROR_NOT_IMPLEMENTED 0xFFFF0009U
#define TEEC_ERROR_NOT_SUPPORTED 0xFFFF000AU
#define TEEC_ERROR_NO_DATA 0xFFFF000BU
#define TEEC_ERROR_OUT_OF_MEMORY 0xFFFF000CU
#define TEEC_ERROR_BUSY 0xFFFF000DU
#define TEEC_ERROR_COMMUNICATION 0xFFFF000EU
#define TEEC_ERROR_SECURITY 0xFFFF000FU
#define TEEC_ERROR_SHORT_BUFFER 0xFFFF0010U
#define TEEC_ERROR_TARGET_DEAD 0xFFFF3024U
#define TEEC_ERROR_STORAGE_NO_SPACE 0xFFFF3041U

#define TEEC_ORIGIN_API 1U
#define TEEC_ORIGIN_COMMS 2U
#define TEEC_ORIGIN_TEE 3U
#define TEEC_ORIGIN_TRUSTED_APP 4U

#define TEEC_MEM_INPUT 1U
#define TEEC_MEM_OUTPUT 2U

#define TEEC_NONE 0x0U
#define TEEC_VALUE_INPUT 0x1U
#define TEEC_VALUE_OUTPUT 0x2U
#define TEEC_VALUE_INOUT 0x3U
#define TEEC_MEMREF_TEMP_INPUT 0x5U
#define TEEC_MEMREF_TEMP_OUTPUT 0x6U
#define TEEC_MEMREF_TEMP_INOUT 0x7U
#define TEEC_MEMREF_WHOLE 0xCU
#define TEEC_MEMREF_PARTIAL_INPUT 0xDU
#define TEEC_MEMREF_PARTIAL_OUTPUT 0xEU
#define TEEC_MEMREF_PARTIAL_INOUT 0xFU
#define TEEC_PARAM_TYPES(first, second, third, fourth)                                             \
    ((first) | (second) << 4 | (third) << 8 | (fourth) << 12)

/* Only the first is supported: the kernel, not the client, says who a client is. */
#define TEEC_LOGIN_PUBLIC 0U
#define TEEC_LOGIN_USER 1U
#define TEEC_LOGIN_GROUP 2U
#define TEEC_LOGIN_APPLICATION 4U
#define TEEC_LOGIN_USER_APPLICATION 5U
#define TEEC_LOGIN_GROUP_APPLICATION 6U

typedef uint32_t TEEC_Result;

typedef struct {
    uint32_t timeLow;
    uint16_t timeMid;
    uint16_t timeHiAndVersion;
    uint8_t clockSeqAndNode[8];
} TEEC_UUID;

/* Pages of a window that are in use. A context keeps them in a list, by address. */
struct tkvm_block {
    struct tkvm_block* next;
    uint32_t offset, size;
};

typedef struct {
    struct tkvm_transport transport;
    struct tkvm_block* blocks;
} TEEC_Context;

typedef struct {
    TEEC_Context* context;
    uint32_t id;
} TEEC_Session;

/* It must stay where it is until it is released. */
typedef struct {
    void* buffer;
    size_t size;
    uint32_t flags;

    TEEC_Context* context;
    struct tkvm_block block;
} TEEC_SharedMemory;

typedef struct {
    void* buffer;
    size_t size;
} TEEC_TempMemoryReference;

typedef struct {
    TEEC_SharedMemory* parent;
    size_t size;
    size_t offset;
} TEEC_RegisteredMemoryReference;

typedef struct {
    uint32_t a, b;
} TEEC_Value;

typedef union {
    TEEC_TempMemoryReference tmpref;
    TEEC_RegisteredMemoryReference memref;
    TEEC_Value value;
} TEEC_Parameter;

typedef struct {
    uint32_t started;
    uint32_t paramTypes;
    TEEC_Parameter params[TKVM_PARAMETERS];
} TEEC_Operation;

TEEC_Result TEEC_InitializeContext(const char* name, TEEC_Context* context);
void TEEC_FinalizeContext(TEEC_Context* context);

TEEC_Result TEEC_RegisterSharedMemory(TEEC_Context* context, TEEC_SharedMemory* shared);
TEEC_Result TEEC_AllocateSharedMemory(TEEC_Context* context, TEEC_SharedMemory* shared);
void TEEC_ReleaseSharedMemory(TEEC_SharedMemory* shared);

TEEC_Result TEEC_OpenSession(TEEC_Context* context, TEEC_Session* session,
                             const TEEC_UUID* destination, uint32_t method, const void* login,
                             TEEC_Operation* operation, uint32_t* origin);
void TEEC_CloseSession(TEEC_Session* session);
TEEC_Result TEEC_InvokeCommand(TEEC_Session* session, uint32_t command, TEEC_Operation* operation,
                               uint32_t* origin);
/* Cancels an operation that has not started. Any thread may call it. */
void TEEC_RequestCancellation(TEEC_Operation* operation);
