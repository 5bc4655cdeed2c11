/* The world switch.
 *
 * Armv8-M has no monitor mode, so a switch is an exception that returns to somewhere else than it
 * came from. The hardware stacks r0-r3, r12, LR, PC and xPSR on the interrupted VM's own stack, and
 * banks the rest of its state. We exchange what is left: r4-r11, the EXC_RETURN value, and the
 * Secure main stack, on which a guest stands while it is inside the gateway. Every shared register
 * is thus overwritten with the incoming VM's own value, and nothing of the S-VM's remains to see.
 *
 * The S-VM leaves by SVC. It comes back with any Secure interrupt: we restore its context and jump
 * to its handler, which finds that it has interrupted the instruction after that SVC. */
#include "hypercalls.h"
#include "layout.h"
#include "system.h"

#define ICSR 0xE000ED04
#define VTOR 0xE000ED08
#define STIR 0xE000EF00
#define TIMER_RUNNING 9

    .syntax unified
    .text

    .macro function name
    .global \name
    .balign 4
    .thumb_func
\name:
    .endm

/* Takes the context at r0. r2 is left with its special register. */
    .macro load_context
    movs r2, #0
    msr msplim, r2
    ldm r0, {r2-r12, lr}
    mov sp, r3
    msr msplim, r12
    .endm

    .macro store_context special
    mrs r2, \special
    mov r3, sp
    mrs r12, msplim
    stm r0, {r2-r12, lr}
    .endm

/* Slices count only the guests' own time. Only core 0 has them; r1 is the core. */
    .macro set_slice_timer control
#ifdef SLICE_TIMER_BASE
    ldr r2, [r1, #CORE_NUMBER]
    cbnz r2, 1f
    ldr r2, =SLICE_TIMER_BASE
    movs r3, #\control
    str r3, [r2]
1:
#endif
    .endm

/* With interrupts masked. Leaves the core in r1, and the exception's number in r0. */
    .macro switch_to_s_vm
    ldr r0, =VTOR
    ldr r1, [r0]
    sub r1, #CORE_PASSIVE
    set_slice_timer 0
    ldr r0, [r1, #CORE_GUEST]
    store_context primask_ns
    movs r2, #1
    msr primask_ns, r2
    add r0, r1, #CORE_S_VM
    load_context
    msr control, r2
    ldr r0, =VTOR /* only now: until here, an NMI could overflow the guest's stack */
    str r1, [r0]
    mrs r0, ipsr
    .endm

/* In the active table. SVC keeps priority 0, so no interrupt can split this. */
function svc_entry
    tst lr, #4
    ite eq
    moveq r0, sp
    mrsne r0, psp
    ldr r2, [r0, #24]
    ldr r12, =VTOR
    ldrb r2, [r2, #-2]
    ldr r1, [r12]
    cmp r2, #TZM_SVC_YIELD
    beq yield
    cmp r2, #TZM_SVC_CALL
    beq s_vm_hypercall
    ldr pc, [r1, #CORE_S_VM_SVC] /* the S-VM's own handler */

yield:
    ldr r2, [r1, #CORE_GUEST]
    cbz r2, stay
    tst lr, #8 /* a handler of the S-VM's cannot be left unfinished */
    beq stay
    add r2, r1, #CORE_PASSIVE
    str r2, [r12]
    add r0, r1, #CORE_S_VM
    store_context control
    set_slice_timer TIMER_RUNNING
    ldr r0, [r1, #CORE_GUEST]
    load_context
    msr primask_ns, r2
    movs r2, #0
    msr control, r2
stay:
    bx lr

/* Every interrupt of the passive table. */
function passive_entry
    cpsid i
    and r0, lr, #0x68
    cmp r0, #0x60 /* from a handler in Secure state, with a plain frame */
    beq maybe_nested
switch:
    switch_to_s_vm
    ldr r0, [r1, r0, lsl #2]
    cpsie i
    bx r0

/* A more urgent interrupt can arrive just before the CPSID above. It then pends itself again, and
 * returns with interrupts masked, to be taken as soon as the first one has switched worlds. */
maybe_nested:
    ldr r0, [sp, #24]
    adr r1, passive_entry
    eors r0, r1
    lsrs r0, #1
    bne switch
    mrs r0, ipsr
    ldr r1, =STIR
    subs r0, #16
    bpl 1f
    ldr r1, =ICSR
    adds r0, #1
    ite eq
    moveq r0, #1 << 26 /* SysTick */
    movne r0, #1 << 28 /* PendSV */
1:  str r0, [r1]
    bx lr

/* Every fault of the passive table. The S-VM goes on after its SVC. */
function guest_fault_entry
    cpsid i
    switch_to_s_vm
halt:
    push {r4, lr}
    bl halt_guest
    pop {r4, lr}
/* Interrupts that the guest left active would mask the next guest's. Only a return deactivates
 * one, so we return into each in turn, and from the last to the S-VM. */
retire:
    push {r4, lr}
    bl next_abandoned_irq
    pop {r4, lr}
    cbz r0, 1f
    orr r3, r0, #1 << 24
    adr r2, retire
    bic r2, #1
    mov r1, lr
    push {r0-r3} /* r12, LR, PC, xPSR */
    sub sp, #16
    mvn lr, #0xE /* to a Secure handler */
    bx lr
1:  cpsie i
    bx lr

#ifdef SLICE_TIMER_BASE
function slice_handler
    push {r4, lr}
    bl rotate_guests
    pop {r4, lr}
    cbz r0, 1f
    cpsid i
    b halt
1:  bx lr
#endif

function enter_s_vm
    ldm r0, {r0, r1}
    mov sp, r0
    bx r1
