/* The one page of the kernel that tasks can read. Their event handlers return to it. */
#include "arch/trap.h"

    .syntax unified
    .arm
    .section .signal_return, "ax"
    .global signal_return
signal_return:
    mov     r0, #FINISH_CAPABILITY
    mov     r1, #FINISH_OPERATION
    svc     #0
    udf     #0
