/* A real-time task that keeps the core for the first LOAD_PERCENT of every tick. */
#include "FreeRTOS.h"
#include "guest.h"
#include "task.h"

#ifndef LOAD_PERCENT
#define LOAD_PERCENT 50
#endif

static void work(void* unused) {
    (void)unused;
    const uint32_t spare_cycles = TICK_CYCLES / 100 * (100 - LOAD_PERCENT);
    for (;;) {
        while (LOAD_PERCENT == 100 || SYSTICK->cvr > spare_cycles) {
        }
        vTaskDelay(1);
    }
}

int main(void) {
    if (LOAD_PERCENT > 0) {
        xTaskCreate(work, "load", configMINIMAL_STACK_SIZE, NULL, 1, NULL);
    }
    vTaskStartScheduler();
    return 0;
}
