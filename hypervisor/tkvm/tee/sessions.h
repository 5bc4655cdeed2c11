/* Each client's sessions. Only the TEE's task uses them. */
#pragma once

#include "instance.h"
#include "tkvm_message.h"

/* What the kernel has said of a client. */
struct client {
    uint32_t number;
    uintptr_t window;
    size_t size; /* zero while it is not attached */
    TEE_Identity identity;
};

/* Turns a copy of a request into its answer. */
void answer_request(const struct client* client, struct tkvm_message* message);
void close_sessions(uint32_t client);
