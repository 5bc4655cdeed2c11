/* An interrupt whose handler gives a semaphore to the thread that raised it. */
#include "common.h"

const unsigned tm_scored = 1;

TM_INTERRUPT_HANDLER {
    tm_counters[0]++;
    tm_semaphore_give_from_handler(0);
}

static void worker(void) {
    tm_semaphore_take(0);
    for (;;) {
        tm_interrupt_raise();
        if (!tm_semaphore_take(0)) {
            tm_fail();
        }
        tm_counters[1]++;
    }
}

void tm_initialize(void) {
    tm_thread_create(0, 10, worker);
    tm_thread_resume(0);
}
