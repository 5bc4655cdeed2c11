/* The FreeRTOS adapter, and the reporter. */
#include "common.h"

#include "FreeRTOS.h"
#include "queue.h"
#include "semphr.h"
#include "task.h"

#ifndef WINDOW_MS
#define WINDOW_MS 100
#endif
#ifndef WARM_UP_MS
#define WARM_UP_MS 20 /* for the caches, and for the other VM to start */
#endif

#define REPORTER_PRIORITY 2
#define BLOCK_BYTES 128

volatile uint32_t tm_counters[TM_THREADS];
static TaskHandle_t threads[TM_THREADS];
static QueueHandle_t queues[1];
static SemaphoreHandle_t semaphores[1];

static bool create(TaskHandle_t* handle, unsigned priority, void (*body)(void)) {
    return xTaskCreate((TaskFunction_t)body, "", configMINIMAL_STACK_SIZE, NULL,
                       configMAX_PRIORITIES - 1 - priority, handle) == pdPASS;
}

bool tm_thread_create(unsigned thread, unsigned priority, void (*body)(void)) {
    return create(&threads[thread], priority, body) && tm_thread_suspend(thread);
}

bool tm_thread_resume(unsigned thread) {
    vTaskResume(threads[thread]);
    return true;
}

bool tm_thread_suspend(unsigned thread) {
    vTaskSuspend(threads[thread]);
    return true;
}

void tm_thread_yield(void) { taskYIELD(); }

bool tm_queue_send(unsigned queue, const uint32_t* message) {
    return xQueueSendToBack(queues[queue], message, 0) == pdTRUE;
}

bool tm_queue_receive(unsigned queue, uint32_t* message) {
    return xQueueReceive(queues[queue], message, 0) == pdTRUE;
}

bool tm_semaphore_take(unsigned semaphore) {
    return xSemaphoreTake(semaphores[semaphore], 0) == pdTRUE;
}

bool tm_semaphore_give(unsigned semaphore) {
    return xSemaphoreGive(semaphores[semaphore]) == pdTRUE;
}

bool tm_block_allocate(void** block) {
    *block = pvPortMalloc(BLOCK_BYTES);
    return *block != NULL;
}

bool tm_block_free(void* block) {
    vPortFree(block);
    return true;
}

#ifdef SOFTWARE_IRQ
void tm_interrupt_raise(void) { TM_RAISE_INTERRUPT(); }
#endif

bool tm_semaphore_give_from_handler(unsigned semaphore) {
    BaseType_t woken = pdFALSE;
    const bool given = xSemaphoreGiveFromISR(semaphores[semaphore], &woken) == pdTRUE;
    portYIELD_FROM_ISR(woken);
    return given;
}

bool tm_thread_resume_from_handler(unsigned thread) {
    portYIELD_FROM_ISR(xTaskResumeFromISR(threads[thread]));
    return true;
}

void tm_fail(void) {
    print("error: a kernel call failed\n");
    vTaskSuspend(NULL);
}

static uint32_t total(void) {
    uint32_t sum = 0;
    for (unsigned n = 0; n < tm_scored; n++) {
        sum += tm_counters[n];
    }
    return sum;
}

/* Counters that are in use advance together, except that each tick may cost a thread its turn. */
static bool balanced(uint32_t slack) {
    for (unsigned n = 1; n < TM_THREADS; n++) {
        if (tm_counters[n] != 0 && tm_counters[n] - tm_counters[0] + slack > 2 * slack) {
            return false;
        }
    }
    return true;
}

/* Between windows it uses no kernel code that it has not used before the first. That could bring
 * a line of the tick handler into the cache, and make the later windows differ. */
static void reporter(void) {
    for (uint32_t periods = 1;; periods++) {
        vTaskDelay(pdMS_TO_TICKS(WARM_UP_MS));
        const uint32_t before = total();
        vTaskDelay(pdMS_TO_TICKS(WINDOW_MS));
        const uint32_t score = total() - before;
        if (!balanced(periods * pdMS_TO_TICKS(WARM_UP_MS + WINDOW_MS))) {
            print("error: the counters have drifted apart\n");
        }
        report("score", score);
    }
}

int main(void) {
    queues[0] = xQueueCreate(10, TM_MESSAGE_WORDS * sizeof(uint32_t));
    semaphores[0] = xSemaphoreCreateCounting(1, 1);
#ifdef SOFTWARE_IRQ
    TM_ENABLE_INTERRUPT();
#endif
    create(NULL, REPORTER_PRIORITY, reporter);
    tm_initialize();
    vTaskStartScheduler();
    return 0;
}
