/* A puppet calls whichever of its functions a test names. See tkvm_rig.py. */
#pragma once

#include "guest.h"

/* Nothing refers to a command, so the linker is told to keep it. */
#define COMMAND(name) __attribute__((used, retain)) uint64_t name(void)
#define GIVEN(n) mailbox.given[n]

volatile struct {
    uint64_t (*command)(void); /* cleared when it is done */
    uint64_t result, given[5];
} mailbox;
volatile uint32_t polls;

static inline void poll(void) {
    polls++;
    if (mailbox.command) {
        mailbox.result = mailbox.command();
        mailbox.command = NULL;
    }
}

/* In hold.S. */
void hold(struct frame* registers);
struct frame held;

COMMAND(load) { return *(reg32*)GIVEN(0); }
COMMAND(store) { return *(reg32*)GIVEN(0) = (uint32_t)GIVEN(1); }
COMMAND(call) {
    const struct call given = {GIVEN(0), {GIVEN(1), GIVEN(2), GIVEN(3)}, (uint32_t)GIVEN(4)};
    return smc_exchange(given).function;
}
