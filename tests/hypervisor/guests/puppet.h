/* A guest, for either world, whose functions a test calls by name. */
#pragma once

#include "guest.h"

/* Nothing refers to these functions, and the linker script keeps only this section regardless. */
#define CALLABLE __attribute__((section(".vectors"), used, noinline))
#define NAKED CALLABLE __attribute__((naked))

#define SYSTICK_ACTIVE BIT(11) /* in SHCSR */

typedef uint32_t (*function)(uint32_t, uint32_t, uint32_t, uint32_t);

extern volatile uint32_t rounds; /* of its main loop, or another that never ends */

/* If set, the handlers of the tick and the software interrupt end by calling these. */
extern void (*volatile on_tick)(void);
extern void (*volatile on_interrupt)(void);
extern void (*volatile when_idle)(void);

void start_tick(uint32_t cycles);
void in_handler(void (*action)(void));
void busy(uint32_t loops);
void spin(void);
