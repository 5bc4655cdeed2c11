/* A bad neighbour. It keeps both levels of cache full of dirty lines. */
#include "caches.h"
#include "guest.h"

#ifndef BYTES
#define BYTES 0x100000 /* twice the L2 */
#endif

static reg32 words[BYTES / sizeof(reg32)] __attribute__((section(".noinit")));

int main(void) {
    for (;;) {
        for (uint32_t n = 0; n < BYTES / sizeof(reg32); n += CACHE_LINE_BYTES / sizeof(reg32)) {
            words[n] = n;
        }
    }
}
