/* Times a guest's round trips: to KVM by SMC and by HVC, and through KVM to the Secure world.
 * A guest's cycle counter stops while the host runs, so this reads the virtual system counter. */
#include <stdbool.h>

#include "guest.h"

#define SAMPLES 1000
#define SAMPLES_IN_A_LINE 100

static uint32_t by_smc[SAMPLES], by_hvc[SAMPLES], to_secure[SAMPLES];

static inline uint64_t now(void) {
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
    return ticks;
}

/* Returns whether each call had the expected result. */
static inline bool measure(uint32_t* samples, int64_t (*call)(uint32_t, uint64_t),
                           uint32_t function, int64_t expected) {
    bool good = true;
    for (int n = 0; n < SAMPLES; n++) {
        const uint64_t start = now();
        const int64_t result = call(function, 0);
        samples[n] = now() - start;
        good &= result == expected;
    }
    return good;
}

static void report(const char* name, const uint32_t* samples) {
    uint64_t hertz;
    __asm__("mrs %0, cntfrq_el0" : "=r"(hertz));
    for (int n = 0; n < SAMPLES; n++) {
        if (n % SAMPLES_IN_A_LINE == 0) {
            print("samples ");
            print(name);
            print(" ticks@");
            print_number(hertz);
        }
        print(" ");
        print_number(samples[n]);
        print((n + 1) % SAMPLES_IN_A_LINE ? "" : "\n");
    }
}

int main(void) {
    if (!measure(by_smc, smc, VM_CALL_NOTHING, TKVM_UNKNOWN_CALL) ||
        !measure(by_hvc, hvc, VM_CALL_NOTHING, VM_CALL_NOTHING) ||
        !measure(to_secure, smc, TKVM_YIELD, TKVM_OK)) {
        print("a call failed\n");
        return 1;
    }
    report("guest_smc", by_smc);
    report("guest_hvc", by_hvc);
    report("guest_to_secure", to_secure);
    return 0;
}
