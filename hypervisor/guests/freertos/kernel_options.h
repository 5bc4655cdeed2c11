/* The part of FreeRTOSConfig.h that is the same on every board. */
#pragma once

#include <stdint.h>

extern const uint32_t freertos_tick_hz;

#define configCPU_CLOCK_HZ 0 /* glue.c starts the tick */
#define configTICK_RATE_HZ freertos_tick_hz
#define configTICK_TYPE_WIDTH_IN_BITS TICK_TYPE_WIDTH_32_BITS
#define configUSE_PREEMPTION 1
#define configUSE_TIME_SLICING 1
#define configUSE_TICK_HOOK 0
#define configUSE_MUTEXES 1
#define configUSE_COUNTING_SEMAPHORES 1
#define configMAX_PRIORITIES 12

#define INCLUDE_vTaskDelay 1
#define INCLUDE_xTaskDelayUntil 1
#define INCLUDE_vTaskSuspend 1
#define INCLUDE_xTaskResumeFromISR 1
