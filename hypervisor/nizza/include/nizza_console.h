/* Calls to the console's driver, which is the first task. Word 0 is the length of the text in the
 * other words, or CONSOLE_READ. */
#pragma once

#include "guest.h"
#include "nizza_abi.h"

#define CONSOLE_THREAD 0U
#define CONSOLE_BYTES ((NIZZA_WORDS - 1) * sizeof(uint32_t))
#define CONSOLE_READ 0x100U

/* Waits while the driver's buffer is full. */
static inline void console_write(const void* text, size_t length) {
    struct nizza_message message = {{length}};
    memcpy(&message.words[1], text, length);
    nizza_call(CONSOLE_THREAD, &message);
}

/* A byte, or NIZZA_SERIAL_EMPTY. Input is for the first VM, whose VMM gets a notice of it. */
static inline uint32_t console_read(void) {
    struct nizza_message message = {{CONSOLE_READ}};
    return nizza_call(CONSOLE_THREAD, &message) < 0 ? NIZZA_SERIAL_EMPTY : message.words[0];
}
