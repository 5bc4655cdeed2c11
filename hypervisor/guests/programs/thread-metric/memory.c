/* A block allocated and freed. */
#include "common.h"

const unsigned tm_scored = 1;

static void worker(void) {
    for (;;) {
        void* block;
        if (!tm_block_allocate(&block) || !tm_block_free(block)) {
            tm_fail();
        }
        tm_counters[0]++;
    }
}

void tm_initialize(void) {
    tm_thread_create(0, 10, worker);
    tm_thread_resume(0);
}
