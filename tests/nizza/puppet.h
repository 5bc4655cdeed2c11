/* A puppet calls whichever of its functions a test names. See nizza_rig.py. */
#pragma once

#include "guest.h"

/* Nothing refers to a command, so it goes where the linker keeps everything. */
#define COMMAND(name) __attribute__((section(".vectors"))) void name(void)

volatile struct {
    void (*command)(void); /* cleared when it is done */
    uint32_t given[6], results[6];
} mailbox;
volatile uint32_t polls;

#define GIVEN(n) mailbox.given[n]
#define RESULT(n) mailbox.results[n]

static _Noreturn void serve(void) {
    for (;; polls++) {
        if (mailbox.command) {
            mailbox.command();
            mailbox.command = NULL;
        }
    }
}

COMMAND(load) { RESULT(0) = REGISTER(GIVEN(0)); }
COMMAND(store) { REGISTER(GIVEN(0)) = GIVEN(1); }
COMMAND(jump) { RESULT(0) = ((uint32_t (*)(void))GIVEN(0))(); }
