// Output and exit for privileged code, with no other part of the runtime needed.
#pragma once

#include <stdint.h>

enum { SYS_WRITE0 = 4, SYS_EXIT = 0x18, APPLICATION_EXIT = 0x20026 };

static inline uint32_t semihost(uint32_t operation, uint32_t argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register uint32_t r1 __asm__("r1") = argument;
#ifdef __thumb__
    __asm__ volatile("svc 0xAB" : "+r"(r0) : "r"(r1) : "memory", "lr");
#else
    __asm__ volatile("svc 0x123456" : "+r"(r0) : "r"(r1) : "memory", "lr");
#endif
    return r0;
}

static inline void print(const char* text) { semihost(SYS_WRITE0, (uint32_t)text); }

__attribute__((noreturn)) static inline void stop(void) {
    for (;;) {
        semihost(SYS_EXIT, APPLICATION_EXIT);
    }
}
