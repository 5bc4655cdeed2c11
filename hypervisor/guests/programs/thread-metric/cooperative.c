/* Five threads of one priority, each with its own code, that yield to each other. */
#include "common.h"

const unsigned tm_scored = TM_THREADS;

#define YIELDER(n)                                                                                 \
    static void thread##n(void) {                                                                  \
        for (;;) {                                                                                 \
            tm_thread_yield();                                                                     \
            tm_counters[n]++;                                                                      \
        }                                                                                          \
    }

YIELDER(0)
YIELDER(1)
YIELDER(2)
YIELDER(3)
YIELDER(4)

void tm_initialize(void) {
    void (*const bodies[])(void) = {thread0, thread1, thread2, thread3, thread4};
    for (unsigned n = 0; n < TM_THREADS; n++) {
        tm_thread_create(n, 3, bodies[n]);
        tm_thread_resume(n);
    }
}
