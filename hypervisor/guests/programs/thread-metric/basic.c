/* Passes over an array, without the kernel. */
#include "common.h"

const unsigned tm_scored = 1;

#define WORDS 1024

static volatile uint32_t words[WORDS];

static void worker(void) {
    for (;;) {
        for (int i = 0; i < WORDS; i++) {
            words[i] = (words[i] + tm_counters[0]) ^ words[i];
        }
        tm_counters[0]++;
    }
}

void tm_initialize(void) {
    tm_thread_create(0, 10, worker);
    tm_thread_resume(0);
}
