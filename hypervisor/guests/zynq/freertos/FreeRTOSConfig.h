/* For the kernel's own Cortex-A9 port. Only GUEST_IS_SECURE comes from the system file, so the
 * kernel is compiled once for each world. */
#pragma once

#include "../../freertos/kernel_options.h"
#include "gic.h"
#include "hypercalls.h"

void freertos_start_tick(void);

/* The Non-secure world sees four of the five bits of a priority. In both worlds, interrupts that
 * call the kernel have priorities from 0x90 to the tick's. */
#define configUNIQUE_INTERRUPT_PRIORITIES (GUEST_IS_SECURE ? 32 : 16)
#define configMAX_API_CALL_INTERRUPT_PRIORITY (GUEST_IS_SECURE ? 18 : 9)
#define TICK_PRIORITY 0xE0

/* The port uses this base only to probe the first interrupt's priority, and hangs if that
 * interrupt is Secure. So the base is shifted to one that every guest owns. */
#define configINTERRUPT_CONTROLLER_BASE_ADDRESS ((uint32_t)GICD + URTZ_SOFTWARE_IRQ)
#define configINTERRUPT_CONTROLLER_CPU_INTERFACE_OFFSET                                            \
    ((uint32_t)GICC - configINTERRUPT_CONTROLLER_BASE_ADDRESS)

#define configSETUP_TICK_INTERRUPT() freertos_start_tick()
/* Every task has VFP registers, since GCC and newlib also use them to move integers. */
#define configUSE_TASK_FPU_SUPPORT 2
#define configUSE_IDLE_HOOK 1
#define configMINIMAL_STACK_SIZE 512
#define configTOTAL_HEAP_SIZE (128 * 1024)
