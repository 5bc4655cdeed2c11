/* Loads and stores with little else, over three arrays: a copy, a weighted sum, updates at random
 * places, and loads that each depend on the one before. No array fits an L2 cache. */
#include <string.h>

#include "bench.h"
#include "system.h"

#define WORDS (ARRAY_BYTES / sizeof(uint32_t))
#define SCATTERED (WORDS / 4)

static uint32_t a[WORDS] BULK, b[WORDS] BULK, c[WORDS] BULK;

int main(void) {
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t n = 0; n < WORDS; n++) {
            a[n] = n * 2654435761U + round;
        }
        memcpy(b, a, sizeof b);
        for (uint32_t n = 0; n < SCATTERED; n++) {
            b[random_word() % WORDS] += n;
        }
        for (uint32_t n = 0; n < WORDS; n++) {
            c[n] = a[n] + 3 * b[n];
        }
        uint32_t place = 0;
        for (uint32_t n = 0; n < SCATTERED; n++) {
            place = (c[place] / 256 + n) % WORDS;
        }
        fold(place);
    }
    return 0;
}
