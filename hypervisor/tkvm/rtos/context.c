/* A task runs in EL1 on its own stack, and a task that does not run is a frame on top of that. */
#include "kernel.h"

/* A task's control block begins with its stack pointer. */
extern struct frame** volatile pxCurrentTCB;

uint8_t ucHeap[configTOTAL_HEAP_SIZE] __attribute__((section(".noinit")));

static void returned(void) { rtos_halt("a task has returned"); }

StackType_t* pxPortInitialiseStack(StackType_t* top, TaskFunction_t body, void* argument) {
    struct frame* frame = (struct frame*)top - 1;
    *frame = (struct frame){.x = {[0] = (uintptr_t)argument, [30] = (uintptr_t)returned},
                            .pc = (uintptr_t)body,
                            .pstate = PSTATE_TASK,
                            .ttbr0 = kernel_ttbr0()};
    return frame->x;
}

BaseType_t xPortStartScheduler(void) {
    start_tick();
    resume(*pxCurrentTCB);
}

void vPortEndScheduler(void) { rtos_halt("the scheduler has ended"); }

struct frame* switch_tasks(struct frame* frame) {
    *pxCurrentTCB = frame;
    vTaskSwitchContext();
    return *pxCurrentTCB;
}

struct frame* on_kernel_exception(struct frame* frame) {
    if (EXCEPTION_CLASS(frame) != CLASS_SVC) {
        report_fault(frame);
        rtos_halt("the RTOS has crashed");
    }
    return switch_tasks(frame);
}

void vApplicationIdleHook(void) { smc(MONITOR_YIELD, 0, 0, 0); }
