#include "FreeRTOS.h"
#include "guest.h"
#include "task.h"

const uint32_t freertos_tick_hz = CORE_HZ / TICK_CYCLES;

static void on_tick(void) {
    for (uint32_t ticks = tick_acknowledge(); ticks > 0; ticks--) {
        FreeRTOS_Tick_Handler();
    }
}

void freertos_start_tick(void) { tick_start(TICK_PRIORITY, on_tick); }

void vApplicationFPUSafeIRQHandler(uint32_t acknowledged) {
    irq_dispatch(acknowledged & GIC_ID_MASK);
}

void vApplicationIdleHook(void) { wait_for_interrupt(); }
