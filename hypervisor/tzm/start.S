/* Where the loader sends each core, and where Non-secure code may enter. */
    .syntax unified

    .section .vectors, "ax"
    .word stack_top, reset, stop, stop

    /* The only Non-secure-callable 32 bytes. Guests know the offset. */
    .balign 32
    .global gateway
    .thumb_func
gateway:
    sg
    b.w gateway_call
    .balign 32, 0

    .text
    .global reset
    .thumb_func
reset:
    ldr r0, =0x5001F000 /* CPU identity */
    ldr r0, [r0]
    ldr r1, =stack_top
    sub r1, r1, r0, lsl #9 /* 512 bytes each */
    mov sp, r1
    b boot

    .thumb_func
stop:
    b stop

/* Runs on the guest's own Secure stack, as part of the guest, so the S-VM can preempt it. */
    .thumb_func
gateway_call:
    push {r4, lr}
    bl guest_hypercall
    pop {r4, lr}
    mov r1, lr
    mov r2, lr
    mov r3, lr
    mov r12, lr
    msr APSR_nzcvq, lr
    bxns lr
