/* FreeRTOS in either world: a task that wakes on every tick, over two that are always ready to
 * make hypercalls if CALLERS is 1. */
#include "FreeRTOS.h"
#include "guest.h"
#include "task.h"

volatile uint32_t wakes, calls, mistakes, woken_over_interrupt;

/* Its result and its stack would both show a return into the other task's call. */
static void call(void* argument) {
    const volatile uint32_t partition = (uint32_t)argument;
    for (;;) {
        const int32_t status = tzm_status((uint32_t)argument);
        mistakes += partition != (uint32_t)argument || status != (partition ? TZM_INVALID : 0);
        calls++;
    }
}

static void wake(void* unused) {
    (void)unused;
    for (;;) {
        vTaskDelay(1);
        wakes++;
        for (unsigned word = 0; word < 3; word++) {
            woken_over_interrupt += NVIC->iabr[word] != 0;
        }
    }
}

int main(void) {
    xTaskCreate(wake, "wake", configMINIMAL_STACK_SIZE, NULL, 2, NULL);
    if (CALLERS) {
        xTaskCreate(call, "valid", configMINIMAL_STACK_SIZE, (void*)0, 1, NULL);
        xTaskCreate(call, "invalid", configMINIMAL_STACK_SIZE, (void*)99, 1, NULL);
    }
    vTaskStartScheduler();
    return 0;
}
