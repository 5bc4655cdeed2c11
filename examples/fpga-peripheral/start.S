    .global _start, semihost
_start:
    b reset
    b .
    b .
    b .
    b on_data_abort
    b .
    b on_irq
    b .

reset:
    adr r0, _start
    mcr p15, 0, r0, c12, c0, 0 @ VBAR
    cps #0x12 @ IRQ mode
    mov sp, #0x200000
    cps #0x17 @ Abort mode
    mov sp, #0x210000
    cps #0x13 @ Supervisor mode
    mov sp, #0x220000
    b main

semihost:
    push {lr}
    svc 0x123456
    pop {pc}
