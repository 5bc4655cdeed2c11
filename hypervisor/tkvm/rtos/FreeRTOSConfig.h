#pragma once

#include "../../guests/freertos/kernel_options.h"

_Noreturn void rtos_halt(const char* why);

#define configUSE_IDLE_HOOK 1
#define configMINIMAL_STACK_SIZE 512
#define configTOTAL_HEAP_SIZE (2 * 1024 * 1024)
#define configAPPLICATION_ALLOCATED_HEAP 1
#define configASSERT(condition) ((condition) ? (void)0 : rtos_halt("a FreeRTOS assertion failed"))
