/* A request to the TEE, and its answer. It lies in the client's window, at a multiple of 8, and
 * names memory only by offsets in that window. The TEE reads it once, and writes `answered` last.
 *
 * Both worlds must map a window as Normal, write-back, inner shareable memory. */
#pragma once

#include <stdint.h>

#define TKVM_MESSAGE_VERSION 1U
#define TKVM_PAGE_BYTES 4096U /* a window is whole pages, and applications are lent whole pages */
#define TKVM_LARGEST_WINDOW (64U << 20)
#define TKVM_PARAMETERS 4U
#define TKVM_NO_MEMORY 0xFFFFFFFFU /* the offset of a null pointer */

enum tkvm_request { TKVM_OPEN_SESSION = 1, TKVM_INVOKE_COMMAND, TKVM_CLOSE_SESSION };

/* A parameter's type is none, or a sum of these with a direction: the Internal API's numbers. */
#define TKVM_INPUT 1U
#define TKVM_OUTPUT 2U
#define TKVM_MEMORY 4U
#define TKVM_TYPE(types, index) (((types) >> (4U * (index))) & 0xFU)

union tkvm_parameter {
    struct {
        uint32_t a, b;
    } value;
    struct {
        uint32_t offset, size;
    } memory;
};

struct tkvm_message {
    /* Every version begins with these four. */
    uint32_t version;
    uint32_t answered;
    uint32_t result;
    uint32_t origin;

    uint32_t request;
    uint32_t session; /* which opening returns */
    uint32_t command;
    uint32_t types;
    uint8_t application[16]; /* for opening: its UUID, in the order in which it is written */
    union tkvm_parameter parameters[TKVM_PARAMETERS];
};
