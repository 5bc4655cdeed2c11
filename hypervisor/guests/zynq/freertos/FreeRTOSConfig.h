/* One kernel serves natively and as a guest, so that the two can be compared. That rules out
 * configASSERT, with which the port insists on the priority bits of one world. */
#pragma once

#include "../../freertos/kernel_options.h"
#include "gic.h"

void freertos_start_tick(void);

/* As many as the Non-secure world sees. Interrupts that call the kernel have priorities from 0x90
 * to the tick's, in steps of 0x10. */
#define configUNIQUE_INTERRUPT_PRIORITIES 16
#define configMAX_API_CALL_INTERRUPT_PRIORITY 9
#define TICK_PRIORITY 0xE0

#define configINTERRUPT_CONTROLLER_BASE_ADDRESS ((uint32_t)GICD)
#define configINTERRUPT_CONTROLLER_CPU_INTERFACE_OFFSET ((uint32_t)GICC - (uint32_t)GICD)
#define configSETUP_TICK_INTERRUPT() freertos_start_tick()

/* Every task has VFP registers, since GCC and newlib also use them to move integers. */
#define configUSE_TASK_FPU_SUPPORT 2
#define configUSE_IDLE_HOOK 1
#define configMINIMAL_STACK_SIZE 512
#define configTOTAL_HEAP_SIZE (128 * 1024)
