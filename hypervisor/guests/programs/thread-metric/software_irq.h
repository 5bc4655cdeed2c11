/* The interrupt that a test raises itself. Nothing else in the tests depends on the board. */
#pragma once

#include "guest.h"

#if __ARM_ARCH_PROFILE == 'M'
/* The system file gives a guest its SOFTWARE_IRQ. */
#define TM_INTERRUPT_HANDLER IRQ_HANDLER(SOFTWARE_IRQ)
#define TM_ENABLE_INTERRUPT() enable_irq(SOFTWARE_IRQ, configMAX_SYSCALL_INTERRUPT_PRIORITY)
#define TM_RAISE_INTERRUPT()                                                                       \
    do {                                                                                           \
        STIR = SOFTWARE_IRQ;                                                                       \
        synchronize();                                                                             \
    } while (0)
#else
#ifndef SOFTWARE_IRQ
#define SOFTWARE_IRQ URTZ_SOFTWARE_IRQ
#endif
#define TM_INTERRUPT_HANDLER void tm_interrupt_handler(void)
#define TM_ENABLE_INTERRUPT() irq_attach(SOFTWARE_IRQ, IRQ_DEFAULT_PRIORITY, tm_interrupt_handler)
/* No barrier waits for the GIC to signal, so this waits until the interrupt has been taken. */
#define TM_RAISE_INTERRUPT()                                                                       \
    do {                                                                                           \
        gic_set_pending(SOFTWARE_IRQ);                                                             \
        while (gic_bit(GICD->set_pending, SOFTWARE_IRQ)) {                                         \
        }                                                                                          \
    } while (0)

__attribute__((weak)) TM_INTERRUPT_HANDLER; /* most tests have none */
#endif
