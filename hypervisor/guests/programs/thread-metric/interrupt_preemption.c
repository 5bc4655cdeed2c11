/* An interrupt whose handler resumes a more urgent thread than the one that raised it. */
#include "common.h"

enum { URGENT, RAISER };

const unsigned tm_scored = 1;

TM_INTERRUPT_HANDLER {
    tm_counters[0]++;
    tm_thread_resume_from_handler(URGENT);
}

static void urgent(void) {
    for (;;) {
        tm_counters[1]++;
        tm_thread_suspend(URGENT);
    }
}

static void raiser(void) {
    for (;;) {
        tm_interrupt_raise();
        tm_counters[2]++;
    }
}

void tm_initialize(void) {
    tm_thread_create(URGENT, 3, urgent);
    tm_thread_create(RAISER, 10, raiser);
    tm_thread_resume(RAISER);
}
