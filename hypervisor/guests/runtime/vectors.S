/* A guest's vector table. It defines the handlers that it needs; the rest are weak. */
    .syntax unified
    .altmacro

    .macro vector name
    .weak \name
    .thumb_set \name, unhandled
    .word \name
    .endm

    .macro irq_vector number
    vector irq\number\()_handler
    .endm

    .section .vectors, "a"
    .word stack_top, reset
    .irp name, NMI, HardFault, MemManage, BusFault, UsageFault, SecureFault
    vector \name\()_Handler
    .endr
    .word 0, 0, 0
    vector SVC_Handler
    .word 0, 0
    vector PendSV_Handler
    vector SysTick_Handler
    .set irq, 0
    .rept 96
    irq_vector %irq
    .set irq, irq + 1
    .endr

    .text
    .thumb_func
unhandled:
    b unhandled_exception
