/* What the port's files share. */
#pragma once

#include "FreeRTOS.h"
#include "guest.h"
#include "monitor_calls.h"
#include "pstate.h"
#include "rtos.h"
#include "task.h"

/* In entries.S. */
void acknowledged_fiq_entry(void);
_Noreturn void resume(const struct frame* frame);
void enter_user(struct frame* registers);

void start_mmu(void);
uint64_t kernel_ttbr0(void);
void start_tick(void);
void record_tick(void);

/* Takes the frame of the task that ran, and returns that of the one that should. */
struct frame* switch_tasks(struct frame* frame);
