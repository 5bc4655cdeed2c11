/* One configuration for both worlds. It does not depend on the system file, so the kernel is
 * compiled once for all systems; what does is in glue.c. */
#pragma once

#include <stdint.h>

extern const uint32_t freertos_tick_hz;
void freertos_assertion_failed(void);

/* Non-secure code can mask everything from 0x80, so an S-VM keeps all its priorities below that.
 * The kernel must not preempt the hypervisor, which has 0x60 too. Interrupts that call the kernel
 * lie between these two. */
#define configMAX_SYSCALL_INTERRUPT_PRIORITY 0x20
#define KERNEL_PRIORITY 0x60

#define configENABLE_TRUSTZONE 0
#define configENABLE_MPU 0
#define configENABLE_FPU 0
#define configRUN_FREERTOS_SECURE_ONLY GUEST_IS_SECURE
/* The hypervisor's SVC entry stands in the table, and forwards to the port's. */
#define configCHECK_HANDLER_INSTALLATION 0

#define configCPU_CLOCK_HZ 0 /* glue.c starts the tick */
#define configTICK_RATE_HZ freertos_tick_hz
#define configTICK_TYPE_WIDTH_IN_BITS TICK_TYPE_WIDTH_32_BITS
#define configUSE_PREEMPTION 1
#define configUSE_TIME_SLICING 1
#define configUSE_IDLE_HOOK GUEST_IS_SECURE /* only an S-VM has someone to yield to */
#define configUSE_TICK_HOOK 0
#define configUSE_MUTEXES 1
#define configUSE_COUNTING_SEMAPHORES 1
#define configMAX_PRIORITIES 12
#define configMINIMAL_STACK_SIZE 128
#define configTOTAL_HEAP_SIZE (6 * 1024)
#define configASSERT(condition) ((condition) ? (void)0 : freertos_assertion_failed())

#define INCLUDE_vTaskDelay 1
#define INCLUDE_xTaskDelayUntil 1
#define INCLUDE_vTaskSuspend 1
#define INCLUDE_xTaskResumeFromISR 1
