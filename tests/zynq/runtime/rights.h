// Who may use a coprocessor register. The word for it says what works in Secure privileged,
// Non-secure privileged, Secure User and Non-secure User mode: SCR=rw/--/--/--
#pragma once

#include "cases.h"

static inline void append_rights(uint32_t encoding, uint32_t value, bool readable) {
    uint32_t before = exceptions;
    if (readable) {
        execute(MRC | encoding, 0);
        append(exceptions == before ? "r" : "-");
    }
    before = exceptions;
    execute(MCR | encoding, value);
    append(exceptions == before ? "w" : "-");
}

// A register is written with what it holds; an operation is given an address.
static inline void note_rights(const char* name, uint32_t encoding, bool readable) {
    say(name);
    quiet = true;
    for (unsigned place = 0; place < 4; ++place) {
        append(place == 0 ? "=" : "/");
        if (place & 1) {
            non_secure();
        }
        const uint32_t value = readable ? execute(MRC | encoding, 0) : SCRATCH;
        if (place & 2) {
            user();
        }
        append_rights(encoding, value, readable);
        privileged();
        secure();
    }
    quiet = false;
}

#define REGISTER(name) note_rights(#name, name, true)
#define OPERATION(name) note_rights(#name, name, false)
