/* Every exception pushes a frame on the running task's stack. Its handler runs on another stack,
 * and returns the frame to resume. */
#include "frame.h"
#include "monitor_calls.h"
#include "pstate.h"
#include "system.h"

#define CPACR_FLOATING_POINT (3 << 20)
#define FIQ 1

    .global reset, acknowledged_fiq_entry, resume, enter_user

.macro handle_with handler
    push_frame el1
    adrp    x1, handler_stack_top
    mov     sp, x1
    bl      \handler
    b       resume
.endm

/* Notes the counter before anything that takes time. No register is free, so two of the system's
 * stand in. */
.macro stamp
#if MONITOR_OPTIONS & OPTION_MEASURE
    msr     tpidr_el1, x0
    mrs     x0, cntpct_el0
    msr     tpidrro_el0, x0
    mrs     x0, tpidr_el1
#endif
.endm

    .section .text.reset, "ax"
reset:
    adr     x0, vectors
    msr     vbar_el1, x0
    mov     x0, #CPACR_FLOATING_POINT
    msr     cpacr_el1, x0
    isb
    adrp    x0, stack_top
    mov     sp, x0
    ldr     x0, =bss_start
    mov     x1, #0
    ldr     x2, =bss_size
    bl      memset
    b       start

    .balign 2048
vectors:
    .rept 4
    vector  kernel_entry
    .endr
    .irp synchronous, kernel_entry, user_entry
    vector  \synchronous
    vector  kernel_entry
    .balign 128
    stamp
    b       fiq_entry
    vector  kernel_entry
    .endr

kernel_entry:
    handle_with on_kernel_exception

fiq_entry:
    handle_with on_fiq

acknowledged_fiq_entry:
    stamp
    handle_with on_acknowledged_fiq

resume:
    resume_frame el1

/* (registers) The task's own frame waits on its stack, as if it had yielded. */
enter_user:
    msr     daifset, #FIQ
    msr     elr_el1, x30
    mov     x1, #PSTATE_TASK
    msr     spsr_el1, x1
    push_frame el1
    ldr     x1, [sp]
    sub     sp, sp, #FRAME_BYTES
    mov     x0, sp
    mov     x2, #FRAME_BYTES
    bl      memcpy
    b       resume

user_entry:
    push_frame el1
    mov     x1, x0
    ldr     x0, [sp, #FRAME_BYTES]
    mov     x2, #FRAME_BYTES
    bl      memcpy
    add     x0, sp, #FRAME_BYTES
    b       resume

    .section .noinit, "aw", %nobits
    .balign 4096
    .space  16384
handler_stack_top:
