/* The window's first page holds the one message that is under way. The rest is lent in whole
 * pages, so that an application that is given one buffer sees nothing of another. */
#include <stdbool.h>

#include "tee_client_api.h"

#define DIRECTIONS (TKVM_INPUT | TKVM_OUTPUT)

/* A memory parameter, whichever way the caller gave it. */
struct reference {
    uint8_t* bytes;
    size_t size;
    size_t* returned_size;
    struct tkvm_block copy; /* empty if the bytes are in the window */
};

static uint8_t* window_at(const TEEC_Context* context, uint32_t offset) {
    return (uint8_t*)context->transport.window + offset;
}

static bool take_block(TEEC_Context* context, struct tkvm_block* block, size_t size) {
    if (size > TEEC_CONFIG_SHAREDMEM_MAX_SIZE) {
        return false;
    }
    const uint32_t whole = size ? (size + TKVM_PAGE_BYTES - 1) & -TKVM_PAGE_BYTES : TKVM_PAGE_BYTES;
    uint32_t offset = TKVM_PAGE_BYTES;
    struct tkvm_block** link = &context->blocks;
    for (; *link && (*link)->offset - offset < whole; link = &(*link)->next) {
        offset = (*link)->offset + (*link)->size;
    }
    if (offset + whole > context->transport.size) {
        return false;
    }
    *block = (struct tkvm_block){*link, offset, whole};
    *link = block;
    return true;
}

/* It is wiped, because whoever has its pages next may show them to another application. */
static void free_block(TEEC_Context* context, struct tkvm_block* block) {
    for (struct tkvm_block** link = &context->blocks; *link; link = &(*link)->next) {
        if (*link == block) {
            __builtin_memset(window_at(context, block->offset), 0, block->size);
            *link = block->next;
            return;
        }
    }
}

TEEC_Result TEEC_InitializeContext(const char* name, TEEC_Context* context) {
    if (!context) {
        return TEEC_ERROR_BAD_PARAMETERS;
    }
    context->blocks = NULL;
    return tkvm_transport_open(&context->transport, name);
}

void TEEC_FinalizeContext(TEEC_Context* context) {
    if (context) {
        tkvm_transport_close(&context->transport);
    }
}

static TEEC_Result share(TEEC_Context* context, TEEC_SharedMemory* shared) {
    if (!context || !shared || !shared->flags || shared->flags & ~DIRECTIONS) {
        return TEEC_ERROR_BAD_PARAMETERS;
    }
    shared->context = context;
    shared->block.size = 0;
    return TEEC_SUCCESS;
}

TEEC_Result TEEC_RegisterSharedMemory(TEEC_Context* context, TEEC_SharedMemory* shared) {
    return shared && shared->buffer ? share(context, shared) : TEEC_ERROR_BAD_PARAMETERS;
}

TEEC_Result TEEC_AllocateSharedMemory(TEEC_Context* context, TEEC_SharedMemory* shared) {
    const TEEC_Result result = share(context, shared);
    if (result != TEEC_SUCCESS) {
        return result;
    }
    if (!take_block(context, &shared->block, shared->size)) {
        shared->buffer = shared->context = NULL;
        return TEEC_ERROR_OUT_OF_MEMORY;
    }
    shared->buffer = window_at(context, shared->block.offset);
    return TEEC_SUCCESS;
}

void TEEC_ReleaseSharedMemory(TEEC_SharedMemory* shared) {
    if (!shared || !shared->context) {
        return;
    }
    if (shared->block.size) {
        free_block(shared->context, &shared->block);
        shared->buffer = NULL;
        shared->size = 0;
    }
    shared->context = NULL;
}

/* Returns the directions, or none if the reference is bad. */
static uint32_t resolve(const TEEC_Context* context, uint32_t type, TEEC_Parameter* parameter,
                        struct reference* reference) {
    if (type < TEEC_MEMREF_WHOLE) {
        reference->bytes = parameter->tmpref.buffer;
        reference->size = parameter->tmpref.size;
        reference->returned_size = &parameter->tmpref.size;
        return type & DIRECTIONS;
    }
    TEEC_RegisteredMemoryReference* const part = &parameter->memref;
    const TEEC_SharedMemory* const parent = part->parent;
    if (!parent || parent->context != context) {
        return 0;
    }
    const bool whole = type == TEEC_MEMREF_WHOLE;
    const size_t offset = whole ? 0 : part->offset;
    const uint32_t directions = whole ? parent->flags : type & DIRECTIONS;
    reference->size = whole ? parent->size : part->size;
    if (offset > parent->size || reference->size > parent->size - offset ||
        directions & ~parent->flags) {
        return 0;
    }
    reference->bytes = (uint8_t*)parent->buffer + offset;
    reference->returned_size = &part->size;
    return directions;
}

static TEEC_Result pack(TEEC_Context* context, TEEC_Operation* operation, uint32_t index,
                        struct tkvm_message* message, struct reference* reference) {
    const uint32_t type = TKVM_TYPE(operation->paramTypes, index);
    TEEC_Parameter* const given = &operation->params[index];
    union tkvm_parameter* const sent = &message->parameters[index];
    if (type <= TEEC_VALUE_INOUT) {
        if (type & TKVM_INPUT) {
            sent->value.a = given->value.a;
            sent->value.b = given->value.b;
        }
        message->types |= type << 4 * index;
        return TEEC_SUCCESS;
    }
    const uint32_t directions = type & TKVM_MEMORY ? resolve(context, type, given, reference) : 0;
    if (!directions || reference->size > UINT32_MAX) {
        return TEEC_ERROR_BAD_PARAMETERS;
    }
    message->types |= (TKVM_MEMORY | directions) << 4 * index;
    sent->memory.size = reference->bytes ? reference->size : 0;
    const uintptr_t offset = (uintptr_t)reference->bytes - (uintptr_t)context->transport.window;
    if (!reference->bytes) {
        sent->memory.offset = TKVM_NO_MEMORY;
    } else if (offset < context->transport.size) {
        sent->memory.offset = offset;
    } else if (take_block(context, &reference->copy, reference->size)) {
        sent->memory.offset = reference->copy.offset;
        if (directions & TKVM_INPUT) {
            __builtin_memcpy(window_at(context, sent->memory.offset), reference->bytes,
                             reference->size);
        }
    } else {
        return TEEC_ERROR_OUT_OF_MEMORY;
    }
    return TEEC_SUCCESS;
}

static void unpack(const TEEC_Context* context, TEEC_Operation* operation, uint32_t index,
                   const struct tkvm_message* message, const struct reference* reference) {
    const union tkvm_parameter* const returned = &message->parameters[index];
    if (!(TKVM_TYPE(message->types, index) & TKVM_OUTPUT)) {
        return;
    }
    if (!reference->returned_size) {
        operation->params[index].value = (TEEC_Value){returned->value.a, returned->value.b};
        return;
    }
    const size_t size = returned->memory.size; /* if it is larger, it is what would be needed */
    if (reference->copy.size && size <= reference->size) {
        __builtin_memcpy(reference->bytes, window_at(context, reference->copy.offset), size);
    }
    *reference->returned_size = size;
}

static void exchange(TEEC_Context* context, struct tkvm_message* message) {
    struct tkvm_message* const shared = context->transport.window;
    *shared = *message;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    TEEC_Result result = tkvm_transport_submit(&context->transport, 0);
    while (result == TEEC_SUCCESS && !__atomic_load_n(&shared->answered, __ATOMIC_ACQUIRE)) {
        result = tkvm_transport_wait(&context->transport);
    }
    if (result == TEEC_SUCCESS) {
        *message = *shared;
    } else {
        message->result = result;
        message->origin = TEEC_ORIGIN_COMMS;
    }
}

static TEEC_Result start(TEEC_Operation* operation) {
    if (__atomic_exchange_n(&operation->started, 1, __ATOMIC_ACQ_REL) == TEEC_ERROR_CANCEL) {
        return TEEC_ERROR_CANCEL;
    }
    return operation->paramTypes >> 4 * TKVM_PARAMETERS ? TEEC_ERROR_BAD_PARAMETERS : TEEC_SUCCESS;
}

static TEEC_Result conclude(TEEC_Result result, uint32_t from, uint32_t* origin) {
    if (origin) {
        *origin = from;
    }
    return result;
}

static TEEC_Result perform(TEEC_Context* context, struct tkvm_message* message,
                           TEEC_Operation* operation, uint32_t* origin) {
    struct reference references[TKVM_PARAMETERS] = {0};
    const uint32_t count = operation ? TKVM_PARAMETERS : 0;
    message->version = TKVM_MESSAGE_VERSION;
    message->origin = TEEC_ORIGIN_API;
    message->result = operation ? start(operation) : TEEC_SUCCESS;
    for (uint32_t n = 0; n < count && message->result == TEEC_SUCCESS; n++) {
        message->result = pack(context, operation, n, message, &references[n]);
    }
    if (message->result == TEEC_SUCCESS) {
        exchange(context, message);
    }
    for (uint32_t n = 0; n < count; n++) {
        if (message->origin == TEEC_ORIGIN_TRUSTED_APP) {
            unpack(context, operation, n, message, &references[n]);
        }
        free_block(context, &references[n].copy);
    }
    return conclude(message->result, message->origin, origin);
}

TEEC_Result TEEC_OpenSession(TEEC_Context* context, TEEC_Session* session,
                             const TEEC_UUID* destination, uint32_t method, const void* login,
                             TEEC_Operation* operation, uint32_t* origin) {
    (void)login;
    if (!context || !session || !destination) {
        return conclude(TEEC_ERROR_BAD_PARAMETERS, TEEC_ORIGIN_API, origin);
    }
    session->context = NULL;
    if (method != TEEC_LOGIN_PUBLIC) {
        return conclude(TEEC_ERROR_NOT_SUPPORTED, TEEC_ORIGIN_API, origin);
    }
    struct tkvm_message message = {.request = TKVM_OPEN_SESSION};
    const uint64_t time = (uint64_t)destination->timeLow << 32 |
                          (uint32_t)destination->timeMid << 16 | destination->timeHiAndVersion;
    for (uint32_t n = 0; n < 8; n++) {
        message.application[n] = (uint8_t)(time >> (56 - 8 * n));
        message.application[8 + n] = destination->clockSeqAndNode[n];
    }
    const TEEC_Result result = perform(context, &message, operation, origin);
    if (result == TEEC_SUCCESS) {
        *session = (TEEC_Session){context, message.session};
    }
    return result;
}

void TEEC_CloseSession(TEEC_Session* session) {
    if (session && session->context) {
        struct tkvm_message message = {.request = TKVM_CLOSE_SESSION, .session = session->id};
        perform(session->context, &message, NULL, NULL);
        session->context = NULL;
    }
}

TEEC_Result TEEC_InvokeCommand(TEEC_Session* session, uint32_t command, TEEC_Operation* operation,
                               uint32_t* origin) {
    if (!session || !session->context) {
        return conclude(TEEC_ERROR_BAD_PARAMETERS, TEEC_ORIGIN_API, origin);
    }
    struct tkvm_message message = {
        .request = TKVM_INVOKE_COMMAND, .session = session->id, .command = command};
    return perform(session->context, &message, operation, origin);
}

void TEEC_RequestCancellation(TEEC_Operation* operation) {
    uint32_t waiting = 0;
    if (operation) {
        __atomic_compare_exchange_n(&operation->started, &waiting, TEEC_ERROR_CANCEL, false,
                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    }
}
