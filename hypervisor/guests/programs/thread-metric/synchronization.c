/* A semaphore taken and given back. */
#include "common.h"

const unsigned tm_scored = 1;

static void worker(void) {
    for (;;) {
        tm_semaphore_take(0);
        if (!tm_semaphore_give(0)) {
            tm_fail();
        }
        tm_counters[0]++;
    }
}

void tm_initialize(void) {
    tm_thread_create(0, 10, worker);
    tm_thread_resume(0);
}
