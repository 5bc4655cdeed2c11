/* A bad neighbour. It reads TARGET_BYTES at TARGET as fast as it can, or, without a TARGET, runs
 * through LINES cache lines. It goes backwards, so that flash has to seek for each line. */
#include "guest.h"

#ifndef LINE_BYTES
#define LINE_BYTES 16
#endif
#ifndef LINES
#define LINES 256
#endif

#ifdef TARGET
__attribute__((noinline)) static void thrash(void) {
    for (;;) {
        for (uint32_t at = (uint32_t)TARGET + TARGET_BYTES; at > (uint32_t)TARGET;) {
            __asm__ volatile(".rept 16; ldmdb %0!, {r2-r5}; .endr"
                             : "+r"(at)
                             :
                             : "r2", "r3", "r4", "r5");
        }
    }
}
#else
/* A branch ends every second line, so that the prefetcher misses in the others. */
__attribute__((noinline)) static void thrash(void) {
    __asm__ volatile("b.w 1f; .balign %c0; .space %c0 - 4; b.w 1f;"
                     ".rept %c1; .space 2 * %c0 - 4; b.w . - 2 * %c0; .endr;"
                     ".space 2 * %c0 - 4; 1: b.w . - 2 * %c0"
                     :
                     : "i"(LINE_BYTES), "i"(LINES / 2 - 2));
}
#endif

int main(void) {
    thrash();
    return 0;
}
