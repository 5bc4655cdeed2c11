/* The Client API against probe.c. Each check returns the line that failed, or zero. */
#include "guest.h"
#include "probe.h"
#include "tee_client_api.h"

#define EXPECT(condition)                                                                          \
    if (!(condition))                                                                              \
    return __LINE__
#define CHECK(name) __attribute__((used, retain)) uint64_t check_##name(void)
#define BOTH (TEEC_MEM_INPUT | TEEC_MEM_OUTPUT)

static const TEEC_UUID probe = PROBE_UUID;
static TEEC_Context context;
static TEEC_Session session;
static TEEC_Operation operation;
static TEEC_Parameter *const first = &operation.params[0], *const second = &operation.params[1];
static uint32_t origin;

static bool start(void) {
    return TEEC_InitializeContext("api", &context) == TEEC_SUCCESS &&
           TEEC_OpenSession(&context, &session, &probe, TEEC_LOGIN_PUBLIC, NULL, NULL, NULL) ==
               TEEC_SUCCESS;
}

static TEEC_Result invoke(uint32_t command, uint32_t of_first, uint32_t of_second) {
    operation.paramTypes = TEEC_PARAM_TYPES(of_first, of_second, TEEC_NONE, TEEC_NONE);
    return TEEC_InvokeCommand(&session, command, &operation, &origin);
}

CHECK(values) {
    EXPECT(start());
    first->value = (TEEC_Value){1, 2};
    second->value = (TEEC_Value){10, 20};
    EXPECT(invoke(PROBE_ADD, TEEC_VALUE_INPUT, TEEC_VALUE_INOUT) == TEEC_SUCCESS);
    EXPECT(first->value.a == 1 && second->value.a == 11 && second->value.b == 22);
    EXPECT(invoke(PROBE_ADD, TEEC_VALUE_INPUT, TEEC_VALUE_OUTPUT) == TEEC_SUCCESS);
    EXPECT(second->value.a == 1 && second->value.b == 2);
    return 0;
}

CHECK(temporary) {
    char from[] = "abc", to[] = "12345";
    EXPECT(start());
    first->tmpref = (TEEC_TempMemoryReference){from, 3};
    second->tmpref = (TEEC_TempMemoryReference){NULL, 0};
    EXPECT(invoke(PROBE_REVERSE, TEEC_MEMREF_TEMP_INPUT, TEEC_MEMREF_TEMP_OUTPUT) ==
           TEEC_ERROR_SHORT_BUFFER);
    EXPECT(origin == TEEC_ORIGIN_TRUSTED_APP && second->tmpref.size == 3);
    second->tmpref = (TEEC_TempMemoryReference){to, 2};
    EXPECT(invoke(PROBE_REVERSE, TEEC_MEMREF_TEMP_INPUT, TEEC_MEMREF_TEMP_OUTPUT) ==
           TEEC_ERROR_SHORT_BUFFER);
    EXPECT(second->tmpref.size == 3 && !memcmp(to, "12345", 5));
    second->tmpref.size = 5;
    EXPECT(invoke(PROBE_REVERSE, TEEC_MEMREF_TEMP_INPUT, TEEC_MEMREF_TEMP_OUTPUT) == TEEC_SUCCESS);
    EXPECT(second->tmpref.size == 3 && !memcmp(to, "cba45", 5));
    EXPECT(invoke(PROBE_INCREMENT, TEEC_MEMREF_TEMP_INOUT, TEEC_NONE) == TEEC_SUCCESS);
    EXPECT(!memcmp(from, "bcd", 4) && !context.blocks);
    first->tmpref.size = context.transport.size;
    EXPECT(invoke(PROBE_COUNT, TEEC_MEMREF_TEMP_INPUT, TEEC_NONE) == TEEC_ERROR_OUT_OF_MEMORY);
    EXPECT(origin == TEEC_ORIGIN_API);
    return 0;
}

CHECK(allocated) {
    EXPECT(start());
    /* With no room left for a copy, these can only work in place. */
    TEEC_SharedMemory small = {.size = 0, .flags = BOTH}, more = small;
    TEEC_SharedMemory large = {.size = context.transport.size - 2 * TKVM_PAGE_BYTES, .flags = BOTH};
    EXPECT(TEEC_AllocateSharedMemory(&context, &small) == TEEC_SUCCESS && small.buffer);
    EXPECT(TEEC_AllocateSharedMemory(&context, &large) == TEEC_SUCCESS);
    EXPECT(TEEC_AllocateSharedMemory(&context, &more) == TEEC_ERROR_OUT_OF_MEMORY && !more.buffer);
    const uint8_t* const bytes = large.buffer;
    first->memref = (TEEC_RegisteredMemoryReference){&large, 2, 4095};
    EXPECT(invoke(PROBE_INCREMENT, TEEC_MEMREF_PARTIAL_INOUT, TEEC_NONE) == TEEC_SUCCESS);
    EXPECT(invoke(PROBE_INCREMENT, TEEC_MEMREF_WHOLE, TEEC_NONE) == TEEC_SUCCESS);
    EXPECT(!memcmp(bytes + 4094, "\1\2\2\1", 4) && bytes[large.size - 1] == 1);
    EXPECT(first->memref.size == large.size);
    TEEC_ReleaseSharedMemory(&large);
    EXPECT(!large.buffer && bytes[0] == 0);
    EXPECT(invoke(PROBE_INCREMENT, TEEC_MEMREF_WHOLE, TEEC_NONE) == TEEC_ERROR_BAD_PARAMETERS);
    EXPECT(TEEC_AllocateSharedMemory(&context, &more) == TEEC_SUCCESS && more.buffer == bytes);
    return 0;
}

CHECK(registered) {
    char from[] = "abcdef", to[] = "123456";
    TEEC_SharedMemory input = {.buffer = from, .size = 6, .flags = TEEC_MEM_INPUT};
    TEEC_SharedMemory output = {.buffer = to, .size = 6, .flags = TEEC_MEM_OUTPUT};
    EXPECT(start());
    EXPECT(TEEC_RegisterSharedMemory(&context, &input) == TEEC_SUCCESS);
    EXPECT(TEEC_RegisterSharedMemory(&context, &output) == TEEC_SUCCESS);
    first->memref = (TEEC_RegisteredMemoryReference){&input, 2, 1};
    second->memref = (TEEC_RegisteredMemoryReference){&output, 3, 3};
    EXPECT(invoke(PROBE_REVERSE, TEEC_MEMREF_PARTIAL_INPUT, TEEC_MEMREF_PARTIAL_OUTPUT) == 0);
    EXPECT(second->memref.size == 2 && !memcmp(to, "123cb6", 6));
    EXPECT(invoke(PROBE_REVERSE, TEEC_MEMREF_WHOLE, TEEC_MEMREF_WHOLE) == TEEC_SUCCESS);
    EXPECT(!memcmp(to, "fedcba", 6));
    EXPECT(invoke(PROBE_COUNT, TEEC_MEMREF_PARTIAL_INOUT, 0) == TEEC_ERROR_BAD_PARAMETERS);
    first->memref.size = 6;
    EXPECT(invoke(PROBE_COUNT, TEEC_MEMREF_PARTIAL_INPUT, 0) == TEEC_ERROR_BAD_PARAMETERS);
    first->memref.offset = SIZE_MAX;
    EXPECT(invoke(PROBE_COUNT, TEEC_MEMREF_PARTIAL_INPUT, 0) == TEEC_ERROR_BAD_PARAMETERS);

    TEEC_Context other;
    TEEC_ReleaseSharedMemory(&input);
    EXPECT(TEEC_InitializeContext(NULL, &other) == TEEC_SUCCESS);
    EXPECT(TEEC_RegisterSharedMemory(&other, &input) == TEEC_SUCCESS);
    EXPECT(invoke(PROBE_COUNT, TEEC_MEMREF_WHOLE, 0) == TEEC_ERROR_BAD_PARAMETERS);
    output.flags = 4;
    EXPECT(TEEC_RegisterSharedMemory(&other, &output) == TEEC_ERROR_BAD_PARAMETERS);
    return 0;
}

static TEEC_Result open(const TEEC_UUID* uuid, uint32_t method, TEEC_Operation* given) {
    TEEC_Session another;
    return TEEC_OpenSession(&context, &another, uuid, method, NULL, given, &origin);
}

CHECK(errors) {
    EXPECT(start());
    EXPECT(open(&(TEEC_UUID){0}, 0, NULL) == TEEC_ERROR_ITEM_NOT_FOUND &&
           origin == TEEC_ORIGIN_TEE);
    EXPECT(open(&probe, TEEC_LOGIN_USER, NULL) == TEEC_ERROR_NOT_SUPPORTED);
    EXPECT(origin == TEEC_ORIGIN_API);
    operation = (TEEC_Operation){0, TEEC_VALUE_INPUT, {{.value = {77, 0}}}};
    EXPECT(open(&probe, 0, &operation) == 77 && origin == TEEC_ORIGIN_TRUSTED_APP);
    EXPECT(invoke(PROBE_COUNT, 4, 0) == TEEC_ERROR_BAD_PARAMETERS && origin == TEEC_ORIGIN_API);
    EXPECT(invoke(PROBE_COUNT, 9, 0) == TEEC_ERROR_BAD_PARAMETERS);

    operation.started = 0;
    TEEC_RequestCancellation(&operation);
    EXPECT(invoke(PROBE_PANIC, 0, 0) == TEEC_ERROR_CANCEL && origin == TEEC_ORIGIN_API);
    TEEC_RequestCancellation(&operation);
    EXPECT(invoke(PROBE_PANIC, 0, 0) == TEEC_ERROR_TARGET_DEAD && origin == TEEC_ORIGIN_TEE);
    for (uint32_t n = 0; n < 5; n++) {
        TEEC_CloseSession(&session);
        EXPECT(TEEC_OpenSession(&context, &session, &probe, 0, NULL, NULL, NULL) == TEEC_SUCCESS);
    }
    TEEC_FinalizeContext(&context);
    EXPECT(invoke(PROBE_COUNT, 0, 0) == TEEC_ERROR_COMMUNICATION && origin == TEEC_ORIGIN_COMMS);
    return 0;
}
