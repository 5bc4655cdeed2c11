/* What a program in the Secure world can use, besides FreeRTOS. "system.h" is generated from the
 * system file. */
#pragma once

#include <string.h>

#include "a53.h"
#include "console.h"
#include "gic.h"
#include "system.h"

/* Lower is more urgent, and all of the Secure world's are below 0x80. */
#define IRQ_DEFAULT_PRIORITY 0x40
/* No device raises this one. */
#define SOFTWARE_IRQ 222U

/* Makes an interrupt Secure, and so an FIQ, and enables it. Handlers do not nest, and may use
 * FreeRTOS's calls that end in FromISR. */
void irq_attach(uint32_t id, uint8_t priority, void (*handler)(void));
