/* NOR flash on the host, whose power fails in the middle of a chosen operation. */
#include "flash.h"

#include <stdlib.h>

uint32_t words[FLASH_BLOCKS * FLASH_BLOCK_BYTES / 4];
int operations_left = -1; /* before the cut */
int erasures, overwrites;
bool is_cut;

/* Returns the bits that the operation gets to change. */
static uint32_t reach(void) { return is_cut ? (uint32_t)random() << 16 ^ random() : ~0U; }

static bool has_power(void) {
    const bool had = !is_cut;
    is_cut |= operations_left-- == 0;
    return had;
}

uint32_t flash_read(uint32_t offset) { return words[offset / 4]; }

bool flash_unlock(uint32_t offset) {
    (void)offset;
    return !is_cut;
}

bool flash_program(uint32_t offset, uint32_t word) {
    if (has_power()) {
        overwrites += words[offset / 4] != FLASH_ERASED;
        words[offset / 4] &= word | ~reach();
    }
    return !is_cut;
}

bool flash_erase(uint32_t offset) {
    if (has_power()) {
        erasures++;
        for (uint32_t n = 0; n < FLASH_BLOCK_BYTES / 4; n++) {
            /* A cut may spare a label's magic number and still raise its generation. */
            words[offset / 4 + n] |= is_cut && n != 2 && random() % 8 ? 0 : reach();
        }
    }
    return !is_cut;
}
