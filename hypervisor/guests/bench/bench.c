#include "bench.h"

#include <stdio.h>

#include "guest.h"

enum { SYS_WRITE0 = 4, SYS_EXIT = 0x18, APPLICATION_EXIT = 0x20026 };

#ifdef __aarch64__
#define SEMIHOST "mov x0, %0; mov x1, %1; hlt 0xF000"
#define EXIT_ARGUMENT ((uintptr_t)(const uint64_t[]){APPLICATION_EXIT, 0})
#elif __ARM_ARCH_PROFILE == 'M'
#define SEMIHOST "mov r0, %0; mov r1, %1; bkpt 0xAB"
#define EXIT_ARGUMENT APPLICATION_EXIT
#else
#define SEMIHOST "mov r0, %0; mov r1, %1; svc 0x123456"
#define EXIT_ARGUMENT APPLICATION_EXIT
#endif

static uint32_t checksum;

static void semihost(uintptr_t operation, uintptr_t argument) {
    __asm__ volatile(SEMIHOST : : "r"(operation), "r"(argument) : "r0", "r1", "r14", "memory");
}

void print(const char* text) { semihost(SYS_WRITE0, (uintptr_t)text); }

void report(const char* name, uint32_t value) {
    static char line[64];
    snprintf(line, sizeof line, "%s %lu\n", name, (unsigned long)value);
    print(line);
}

void fold(uint32_t value) { checksum = checksum * 31 + value; }

void finish(void) {
    report("checksum", checksum);
    for (;;) {
        semihost(SYS_EXIT, EXIT_ARGUMENT);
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
