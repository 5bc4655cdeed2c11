/* Two tasks that the tick switches in the middle of their sums, and one that reports on them. */
#include "FreeRTOS.h"
#include "guest.h"
#include "task.h"

#define TERMS 20000

static volatile uint32_t right[2], wrong;

static void add_up(void* argument) {
    const uint32_t task = (uint32_t)argument;
    const volatile double term = task + TERM;
    for (;;) {
        double sum = 0;
        for (int n = 0; n < TERMS; n++) {
            sum += term;
        }
        if (sum == term * TERMS) {
            right[task]++;
        } else {
            wrong++;
        }
    }
}

static void watch(void* unused) {
    (void)unused;
    const uint32_t start = cycles();
    vTaskDelay(pdMS_TO_TICKS(10));
    report("microseconds", (cycles() - start) / (CORE_HZ / 1000000));
    report("right", right[0] < right[1] ? right[0] : right[1]);
    report("wrong", wrong);
    vTaskSuspend(NULL);
}

int main(void) {
    xTaskCreate(add_up, "", configMINIMAL_STACK_SIZE, (void*)0, 1, NULL);
    xTaskCreate(add_up, "", configMINIMAL_STACK_SIZE, (void*)1, 1, NULL);
    xTaskCreate(watch, "", configMINIMAL_STACK_SIZE, NULL, 2, NULL);
    vTaskStartScheduler();
    return 0;
}
