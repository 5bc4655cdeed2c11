/* What FreeRTOS asks of its board. */
#include "bench.h"
#include "guest.h"

const uint32_t freertos_tick_hz = 1000;

void vPortSetupTimerInterrupt(void) {}

void vApplicationIdleHook(void) {}

void freertos_assertion_failed(void) {
    print("error: FreeRTOS assertion failed\n");
    finish();
}
