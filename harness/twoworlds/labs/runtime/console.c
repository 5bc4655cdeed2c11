/* Output and exit by semihosting, so that neither world needs a device. */
#include "lab.h"

#if __ARM_ARCH_PROFILE == 'M'
#define TRAP "bkpt 0xAB"
#else
#define TRAP "svc 0x123456"
#endif

enum { WRITE_STRING = 0x04, EXIT = 0x18, NORMAL_EXIT = 0x20026, RUN_TIME_ERROR = 0x20023 };

static void semihost(uint32_t operation, uint32_t argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register uint32_t r1 __asm__("r1") = argument;
    __asm__ volatile(TRAP : "+r"(r0) : "r"(r1) : "memory", "lr");
}

void print(const char* text) { semihost(WRITE_STRING, (uint32_t)text); }

void show(const char* name, uint32_t value) {
    char digits[] = " 0x00000000\n";
    for (unsigned n = 0; n < 8; n++) {
        digits[10 - n] = "0123456789abcdef"[value >> 4 * n & 0xF];
    }
    print(name);
    print(digits);
}

void finish(bool failed) {
    for (;;) {
        semihost(EXIT, failed ? RUN_TIME_ERROR : NORMAL_EXIT);
    }
}

void fault_handler(void) {
    print("fault\n");
    finish(true);
}

void run_main(void) {
#if SECURE
    secure_main();
#else
    non_secure_main();
#endif
    finish(false);
}
