#include "FreeRTOS.h"
#include "guest.h"

const uint32_t freertos_tick_hz = CORE_HZ / TICK_CYCLES;

/* The port has just put SysTick and PendSV at priority 255, where a guest could mask them. */
void vPortSetupTimerInterrupt(void) {
    SCB->shpr[2] = KERNEL_PRIORITY << 24 | KERNEL_PRIORITY << 16;
    SYSTICK->rvr = TICK_CYCLES - 1;
    SYSTICK->cvr = 0;
    SYSTICK->csr = SYSTICK_ENABLE | SYSTICK_INTERRUPT | SYSTICK_CORE_CLOCK;
}

void vApplicationIdleHook(void) { guest_idle(); }

void freertos_assertion_failed(void) {
    portDISABLE_INTERRUPTS();
    print("error: FreeRTOS assertion failed\n");
    for (;;) {
    }
}
