/* These replace the runtime's weak entries. */
    .syntax unified
    .arm
    .text
    .global svc_entry, irq_entry
svc_entry:
    b       FreeRTOS_SWI_Handler
irq_entry:
    b       FreeRTOS_IRQ_Handler
