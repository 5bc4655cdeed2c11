/* One FreeRTOS task runs the controller at each tick, and another prints the speed. */
#include "FreeRTOS.h"
#include "controller.h"
#include "guest.h" /* print, report, and the macros that are made from system.toml */
#include "task.h"

/* A mark in system.toml counts this. */
volatile uint32_t steps;

/* The board has no motor, so these few lines stand in for it and for its sensor. */
static volatile int32_t speed;

static int32_t read_sensor(void) {
    static uint32_t noise;
    noise = noise * 1664525 + 1013904223;
    return speed + (int32_t)(noise >> 27) - 16;
}

static void drive_motor(int32_t drive) { speed += (4 * drive - speed) / 32; }

static void control(void* unused) {
    (void)unused;
    for (TickType_t last = xTaskGetTickCount();; xTaskDelayUntil(&last, 1)) {
        drive_motor(control_step(WANTED_RPM, read_sensor()));
        steps++;
    }
}

static void monitor(void* unused) {
    (void)unused;
    for (;;) {
        vTaskDelay(50);
        report("rpm", (uint32_t)speed);
    }
}

int main(void) {
    xTaskCreate(control, "control", configMINIMAL_STACK_SIZE, NULL, 2, NULL);
    xTaskCreate(monitor, "monitor", configMINIMAL_STACK_SIZE, NULL, 1, NULL);
    vTaskStartScheduler();
    return 0;
}
