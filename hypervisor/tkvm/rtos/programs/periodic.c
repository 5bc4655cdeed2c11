/* A task that runs at every tick. With LOAD_TICKS, a less urgent one computes for so many ticks and
 * then rests for as many, so that ticks fall in both worlds. */
#include "FreeRTOS.h"
#include "guest.h"
#include "task.h"

#ifndef LOAD_TICKS
#define LOAD_TICKS 0
#endif

volatile uint32_t periods;

static void periodic(void* unused) {
    (void)unused;
    for (TickType_t last = xTaskGetTickCount();; periods++) {
        xTaskDelayUntil(&last, 1);
    }
}

static void load(void* unused) {
    (void)unused;
    for (;;) {
        vTaskDelay(LOAD_TICKS);
        for (const TickType_t end = xTaskGetTickCount() + LOAD_TICKS; xTaskGetTickCount() < end;) {
        }
    }
}

int main(void) {
    xTaskCreate(periodic, "periodic", configMINIMAL_STACK_SIZE, NULL, configMAX_PRIORITIES - 1,
                NULL);
    if (LOAD_TICKS) {
        xTaskCreate(load, "load", configMINIMAL_STACK_SIZE, NULL, 1, NULL);
    }
    return 0;
}
