/* All that the client library needs of the system that it runs on. A program links one transport.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct tkvm_transport {
    void* window; /* aligned to a page, and this context's alone */
    size_t size;
    intptr_t handle; /* the transport's own */
};

/* These return TEEC_SUCCESS or a TEEC_ERROR. `name` is TEEC_InitializeContext's, and may be NULL.
 */
uint32_t tkvm_transport_open(struct tkvm_transport* transport, const char* name);
uint32_t tkvm_transport_submit(struct tkvm_transport* transport, uint32_t offset);
/* Returns once an answer has come since the last wait. It may also return early. */
uint32_t tkvm_transport_wait(struct tkvm_transport* transport);
void tkvm_transport_close(struct tkvm_transport* transport);
