// SPDX-License-Identifier: GPL-2.0-only
// Monitor calls to Nizza's VMM.
#pragma once

#include <linux/types.h>

#include "nizza_abi.h"

static inline u32 nizza_call(u32 call, u32 address, u32 value) {
    register u32 r0 asm("r0") = call;
    register u32 r1 asm("r1") = address;
    register u32 r2 asm("r2") = value;
    asm volatile(".arch_extension sec\n smc #0" : "+r"(r0), "+r"(r1) : "r"(r2) : "memory");
    return r1;
}

static inline u32 nizza_read(u32 address) { return nizza_call(NIZZA_READ, address, 0); }

static inline void nizza_write(u32 address, u32 value) { nizza_call(NIZZA_WRITE, address, value); }
