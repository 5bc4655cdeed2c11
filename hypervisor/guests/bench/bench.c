#include "bench.h"

#include <stdio.h>

#include "guest.h"

enum { SYS_WRITE0 = 4, SYS_EXIT = 0x18, APPLICATION_EXIT = 0x20026 };

#if __ARM_ARCH_PROFILE == 'M'
#define SEMIHOST "bkpt 0xAB"
#else
#define SEMIHOST "svc 0x123456"
#endif

static uint32_t checksum;

static void semihost(uint32_t operation, uint32_t argument) {
    __asm__ volatile("mov r0, %0; mov r1, %1; " SEMIHOST
                     :
                     : "r"(operation), "r"(argument)
                     : "r0", "r1", "lr", "memory");
}

void print(const char* text) { semihost(SYS_WRITE0, (uint32_t)text); }

void report(const char* name, uint32_t value) {
    static char line[64];
    snprintf(line, sizeof line, "%s %lu\n", name, (unsigned long)value);
    print(line);
}

void fold(uint32_t value) { checksum = checksum * 31 + value; }

void finish(void) {
    report("checksum", checksum);
    for (;;) {
        semihost(SYS_EXIT, APPLICATION_EXIT);
    }
}

void unhandled_exception(void) {
    print("error: an unhandled exception\n");
    finish();
}

uint32_t random_word(void) {
    static uint32_t state = 1; /* Marsaglia's xorshift */
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state;
}
