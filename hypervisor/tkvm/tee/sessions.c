#include "sessions.h"

#include <string.h>

#include "tkvm_calls.h"

#define SESSIONS 4U /* for each client, so that none can use up another's */

struct session {
    uint32_t id; /* zero if it is free */
    struct instance instance;
};

static struct session sessions[TKVM_CLIENTS][SESSIONS];
static struct instance_memory memories[TKVM_CLIENTS][SESSIONS] __attribute__((section(".noinit")));
static uint32_t opened[TKVM_CLIENTS];

static struct session* session_of(uint32_t client, uint32_t id) {
    for (uint32_t n = 0; n < SESSIONS; n++) {
        if (sessions[client][n].id == id) {
            return &sessions[client][n];
        }
    }
    return NULL;
}

/* No two clients' are alike, and none says how many another has had. */
static uint32_t fresh_id(uint32_t client) {
    uint32_t id;
    do {
        id = ++opened[client] * TKVM_CLIENTS + client;
    } while (!id || session_of(client, id));
    return id;
}

static bool read_operation(const struct client* client, const struct tkvm_message* message,
                           struct operation* operation) {
    operation->command = message->command;
    operation->types = message->types;
    for (uint32_t n = 0; n < TKVM_PARAMETERS; n++) {
        const uint32_t type = TKVM_TYPE(message->types, n);
        const uint64_t offset = message->parameters[n].memory.offset;
        const uint64_t size = message->parameters[n].memory.size;
        TEE_Param* const param = &operation->params[n];
        if (type == TKVM_MEMORY || type > TEE_PARAM_TYPE_MEMREF_INOUT) {
            return false;
        }
        if (!(type & TKVM_MEMORY)) {
            if (type & TKVM_INPUT) {
                param->value.a = message->parameters[n].value.a;
                param->value.b = message->parameters[n].value.b;
            }
        } else if (offset + size <= client->size) {
            param->memref.buffer = (void*)(client->window + offset);
            param->memref.size = size;
        } else if (offset != TKVM_NO_MEMORY || size) {
            return false;
        }
    }
    return message->types >> 4 * TKVM_PARAMETERS == 0;
}

static void write_outputs(const struct operation* operation, struct tkvm_message* message) {
    for (uint32_t n = 0; n < TKVM_PARAMETERS; n++) {
        const TEE_Param* const param = &operation->params[n];
        const uint32_t type = TKVM_TYPE(operation->types, n);
        if (type & TKVM_OUTPUT && type & TKVM_MEMORY) {
            message->parameters[n].memory.size =
                param->memref.size < UINT32_MAX ? param->memref.size : UINT32_MAX;
        } else if (type & TKVM_OUTPUT) {
            message->parameters[n].value.a = param->value.a;
            message->parameters[n].value.b = param->value.b;
        }
    }
}

static TEE_Result open_session(const struct client* client, struct tkvm_message* message,
                               struct operation* operation) {
    const struct application* application = applications;
    while (application->name && memcmp(application->uuid, message->application, UUID_BYTES)) {
        application++;
    }
    struct session* const session = session_of(client->number, 0);
    if (!application->name || !session) {
        return application->name ? TEE_ERROR_OUT_OF_MEMORY : TEE_ERROR_ITEM_NOT_FOUND;
    }
    instance_create(&session->instance,
                    &memories[client->number][session - sessions[client->number]], application,
                    &client->identity);
    instance_enter(&session->instance, ENTRY_OPEN, operation);
    if (operation->result == TEE_SUCCESS) {
        message->session = session->id = fresh_id(client->number);
    } else {
        instance_destroy(&session->instance);
    }
    return operation->result;
}

static void close_session(struct session* session) {
    instance_enter(&session->instance, ENTRY_CLOSE, &(struct operation){0});
    instance_destroy(&session->instance);
    session->id = 0;
}

void close_sessions(uint32_t client) {
    for (uint32_t n = 0; n < SESSIONS; n++) {
        close_session(&sessions[client][n]);
    }
}

static TEE_Result perform(const struct client* client, struct tkvm_message* message,
                          struct operation* operation) {
    if (message->version != TKVM_MESSAGE_VERSION || message->request < TKVM_OPEN_SESSION ||
        message->request > TKVM_CLOSE_SESSION) {
        return TEE_ERROR_BAD_FORMAT;
    }
    if (!read_operation(client, message, operation)) {
        return TEE_ERROR_BAD_PARAMETERS;
    }
    if (message->request == TKVM_OPEN_SESSION) {
        return open_session(client, message, operation);
    }
    struct session* const session = session_of(client->number, message->session);
    if (!message->session || !session) {
        return TEE_ERROR_ACCESS_DENIED; /* whether or not another client has it */
    }
    if (message->request == TKVM_CLOSE_SESSION) {
        close_session(session);
        return TEE_SUCCESS;
    }
    instance_enter(&session->instance, ENTRY_INVOKE, operation);
    return operation->result;
}

void answer_request(const struct client* client, struct tkvm_message* message) {
    struct operation operation = {.origin = TEE_ORIGIN_TEE};
    message->result = perform(client, message, &operation);
    message->origin = operation.origin;
    if (operation.origin == TEE_ORIGIN_TRUSTED_APP) {
        write_outputs(&operation, message);
    }
}
