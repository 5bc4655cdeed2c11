/* FreeRTOS in Secure EL1, where every interrupt is an FIQ. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t StackType_t;
typedef long BaseType_t;
typedef unsigned long UBaseType_t;
typedef uint32_t TickType_t;

#define portMAX_DELAY UINT32_MAX
#define portTICK_TYPE_IS_ATOMIC 1
#define portTICK_PERIOD_MS ((TickType_t)1000 / configTICK_RATE_HZ)
#define portSTACK_GROWTH (-1)
#define portBYTE_ALIGNMENT 16
#define portPOINTER_SIZE_TYPE uintptr_t
#define portTASK_FUNCTION_PROTO(name, argument) void name(void* argument)
#define portTASK_FUNCTION portTASK_FUNCTION_PROTO
#define portMEMORY_BARRIER() __asm__ volatile("" ::: "memory")

void vTaskEnterCritical(void);
void vTaskExitCritical(void);

#define portCRITICAL_NESTING_IN_TCB 1
#define portENTER_CRITICAL vTaskEnterCritical
#define portEXIT_CRITICAL vTaskExitCritical
#define portDISABLE_INTERRUPTS() __asm__ volatile("msr daifset, #1" ::: "memory")
#define portENABLE_INTERRUPTS() __asm__ volatile("msr daifclr, #1" ::: "memory")

extern bool switch_is_due;

#define portYIELD() __asm__ volatile("svc #0" ::: "memory")
#define portYIELD_FROM_ISR(woken) ((void)(switch_is_due |= (woken) != 0))
#define portEND_SWITCHING_ISR portYIELD_FROM_ISR
