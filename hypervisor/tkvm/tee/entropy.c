#include "entropy.h"

#include <string.h>

#include "juno.h"

#define READY 1U
#define START 1U
#define POLLS 1000U

struct trng {
    reg32 output[ENTROPY_BYTES / 4], status, interrupt_mask, sample_clocks, control;
};
#define TRNG ((struct trng*)0x7FE60000UL)

TEE_Result gather_entropy(uint8_t entropy[ENTROPY_BYTES]) {
    TRNG->sample_clocks = 1;
    TRNG->control = START;
    for (uint32_t polls = 0; !(TRNG->status & READY); polls++) {
        if (polls == POLLS) {
            return TEE_ERROR_GENERIC;
        }
    }
    for (uint32_t n = 0; n < ENTROPY_BYTES / 4; n++) {
        const uint32_t word = TRNG->output[n];
        memcpy(entropy + 4 * n, &word, sizeof word);
    }
    TRNG->status = READY; /* which clears the output */
    return TEE_SUCCESS;
}
