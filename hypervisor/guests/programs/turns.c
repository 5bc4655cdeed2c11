/* The cost of changing guest. Two guests run this, and do nothing but end their slices, so a round
 * is two switches. They share the core's cycle counter. Needs no kernel. */
#include "guest.h"

#define ROUNDS 200

int main(void) {
    start_cycle_counter();
    for (;;) {
        /* The quickest round is one that the S-VM's tick left alone. */
        uint32_t quickest = ~0U;
        for (unsigned round = 0; round < ROUNDS; round++) {
            const uint32_t start = DWT_CYCCNT;
            tzm_yield();
            const uint32_t cycles = DWT_CYCCNT - start;
            quickest = cycles < quickest ? cycles : quickest;
        }
        report("switch", quickest / 2);
    }
}
