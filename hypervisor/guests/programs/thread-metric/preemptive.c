/* Five threads, each of which resumes a more urgent one and is preempted by it. */
#include "common.h"

const unsigned tm_scored = TM_THREADS;

#define LINK(n)                                                                                    \
    static void thread##n(void) {                                                                  \
        for (;;) {                                                                                 \
            if ((n) < TM_THREADS - 1) {                                                            \
                tm_thread_resume((n) + 1);                                                         \
            }                                                                                      \
            tm_counters[n]++;                                                                      \
            if ((n) > 0) {                                                                         \
                tm_thread_suspend(n);                                                              \
            }                                                                                      \
        }                                                                                          \
    }

LINK(0)
LINK(1)
LINK(2)
LINK(3)
LINK(4)

void tm_initialize(void) {
    void (*const bodies[])(void) = {thread0, thread1, thread2, thread3, thread4};
    for (unsigned n = 0; n < TM_THREADS; n++) {
        tm_thread_create(n, 10 - n, bodies[n]);
    }
    tm_thread_resume(0);
}
