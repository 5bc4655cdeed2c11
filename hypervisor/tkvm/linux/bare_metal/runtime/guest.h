/* What a bare-metal guest has, besides the TEE Client API. It powers off when main returns zero. */
#pragma once

#include <stdint.h>

#include "tkvm_calls.h"
#include "tkvm_vm.h"

void print(const char* text);
void print_number(uint64_t number);

#define GUEST_CALL(instruction, function, argument)                                                \
    ({                                                                                             \
        register uint64_t x0 __asm__("x0") = (function);                                           \
        register uint64_t x1 __asm__("x1") = (argument);                                           \
        __asm__ volatile(instruction " #0" : "+r"(x0), "+r"(x1) : : "x2", "x3", "memory");         \
        (int64_t)x0;                                                                               \
    })

static inline int64_t smc(uint32_t function, uint64_t argument) {
    return GUEST_CALL("smc", function, argument);
}

static inline int64_t hvc(uint32_t function, uint64_t argument) {
    return GUEST_CALL("hvc", function, argument);
}
