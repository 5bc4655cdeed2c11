/* One configuration for both worlds. It does not depend on the system file, so the kernel is
 * compiled once for all systems; what does is in glue.c. */
#pragma once

#include "kernel_options.h"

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

#define configUSE_IDLE_HOOK GUEST_IS_SECURE /* only an S-VM has someone to yield to */
#define configMINIMAL_STACK_SIZE 128
#define configTOTAL_HEAP_SIZE (6 * 1024)
#define configASSERT(condition) ((condition) ? (void)0 : freertos_assertion_failed())
