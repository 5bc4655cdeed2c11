/* Thread-Metric's tests never end. Each makes one of these calls in its loop, so the link wraps
 * them, and the run ends after ROUNDS calls. */
#include "../programs/thread-metric/common.h"
#include "bench.h"

static void count_call(void) {
    static uint32_t calls;
    if (calls++ == ROUNDS) {
        for (unsigned n = 0; n < TM_THREADS; n++) {
            fold(tm_counters[n]);
        }
        finish();
    }
}

#define COUNTED(type, name, parameters, arguments)                                                 \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        count_call();                                                                              \
        return __real_##name arguments;                                                            \
    }

COUNTED(void, tm_thread_yield, (void), ())
COUNTED(void, tm_interrupt_raise, (void), ())
COUNTED(bool, tm_thread_resume, (unsigned thread), (thread))
COUNTED(bool, tm_queue_send, (unsigned queue, const uint32_t* message), (queue, message))
COUNTED(bool, tm_semaphore_give, (unsigned semaphore), (semaphore))
COUNTED(bool, tm_block_free, (void* block), (block))
