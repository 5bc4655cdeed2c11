/* Our own implementation of the Thread-Metric tests, from their published description. A test
 * reaches the kernel only through these calls, whose cost is part of its score. */
#pragma once

#include <stdbool.h>

#include "software_irq.h"

#define TM_THREADS 5
#define TM_MESSAGE_WORDS 4

extern volatile uint32_t tm_counters[TM_THREADS];

/* Each test defines these. Its score is the growth of its first `tm_scored` counters. */
void tm_initialize(void);
extern const unsigned tm_scored;

/* Threads start suspended. Priorities run from 3, the most urgent, to 10. */
bool tm_thread_create(unsigned thread, unsigned priority, void (*body)(void));
bool tm_thread_resume(unsigned thread);
bool tm_thread_suspend(unsigned thread);
void tm_thread_yield(void);
/* None of these waits. */
bool tm_queue_send(unsigned queue, const uint32_t* message);
bool tm_queue_receive(unsigned queue, uint32_t* message);
bool tm_semaphore_take(unsigned semaphore);
bool tm_semaphore_give(unsigned semaphore);
bool tm_block_allocate(void** block);
bool tm_block_free(void* block);

/* The test's handler is TM_INTERRUPT_HANDLER, which uses the two calls after this. */
void tm_interrupt_raise(void);
bool tm_semaphore_give_from_handler(unsigned semaphore);
bool tm_thread_resume_from_handler(unsigned thread);

/* From a thread whose check has failed. */
void tm_fail(void);
