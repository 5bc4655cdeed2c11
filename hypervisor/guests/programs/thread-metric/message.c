/* A message sent to a queue and received from it. */
#include "common.h"

const unsigned tm_scored = 1;

static void worker(void) {
    static uint32_t sent[TM_MESSAGE_WORDS] = {1, 2, 3, 4};
    static uint32_t received[TM_MESSAGE_WORDS];
    for (;;) {
        tm_queue_send(0, sent);
        tm_queue_receive(0, received);
        if (received[TM_MESSAGE_WORDS - 1] != sent[TM_MESSAGE_WORDS - 1]++) {
            tm_fail();
        }
        tm_counters[0]++;
    }
}

void tm_initialize(void) {
    tm_thread_create(0, 10, worker);
    tm_thread_resume(0);
}
