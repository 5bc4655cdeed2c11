#include "common.h"

void expect(int32_t result, int32_t expected) {
    if (result != expected) {
        report("error: a hypercall returned", (uint32_t)result);
    }
}

int for_each_size(void (*measure)(uint32_t size, uint32_t round)) {
    for (uint32_t size = 0; size < SIZES; size++) {
        measure(size, 0); /* to warm the caches; the first round overwrites it */
        for (uint32_t round = 0; round < ROUNDS; round++) {
            measure(size, round);
        }
    }
    report("rounds", ROUNDS);
    return 0;
}
