#include "FreeRTOS.h"
#include "puppet.h"
#include "task.h"

volatile struct call last_call;
volatile uint32_t calls, calls_in_critical_sections, critical_sections, holds, spoilt_holds;
static volatile bool is_critical;

int64_t tee_call(const struct call* given) {
    last_call = *given;
    calls++;
    calls_in_critical_sections += is_critical;
    return (int64_t)~given->arguments[0];
}

static void wait(uint64_t nanoseconds) {
    for (const uint64_t end = counter() + counts_in(nanoseconds); counter() < end;) {
    }
}

COMMAND(compute) {
    wait(GIVEN(0));
    return 0;
}

/* (nanoseconds) For ever, in critical sections of that length. */
COMMAND(be_critical) {
    for (;; critical_sections++) {
        taskENTER_CRITICAL();
        is_critical = true;
        wait(GIVEN(0));
        is_critical = false;
        taskEXIT_CRITICAL();
    }
}

/* At each tick, for ever. */
COMMAND(hold_registers) {
    for (;; holds++) {
        struct frame after = held;
        hold(&after);
        spoilt_holds += memcmp(&after.x[1], &held.x[1], 31 * sizeof *held.x) ||
                        memcmp(&after.thread_pointer, &held.thread_pointer, 24 + sizeof held.q);
        vTaskDelay(1);
    }
}

static void serve(void* unused) {
    (void)unused;
    for (;; vTaskDelay(1)) {
        poll();
    }
}

int main(void) {
    xTaskCreate(serve, "puppet", 2 * configMINIMAL_STACK_SIZE, NULL, 1, NULL);
    return 0;
}
