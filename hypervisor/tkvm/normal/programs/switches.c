/* Times round trips to the Secure world, as the dual-OS paper's kernel module does. */
#include "guest.h"

#define ROUND_TRIPS 1000

volatile uint32_t switch_cycles[ROUND_TRIPS];

int main(void) {
    uint64_t sum = 0;
    for (uint32_t n = 0; n < ROUND_TRIPS; n++) {
        const uint64_t before = cycles();
        smc(TKVM_YIELD, 0, 0, 0);
        switch_cycles[n] = (uint32_t)(cycles() - before);
        sum += switch_cycles[n];
    }
    report("mean cycles", sum / ROUND_TRIPS);
    print("done\n");
    return 0;
}
