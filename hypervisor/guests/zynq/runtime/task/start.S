    .syntax unified
    .arm
    .section .vectors, "ax"
    .global reset
reset:
    ldr     sp, =stack_top
    b       start
