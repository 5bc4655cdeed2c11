/* What a bare-metal program in the Normal world can use. It runs in EL2 on CPU0, with its caches
 * on, and sees every address as itself. "system.h" is generated from the system file. */
#pragma once

#include <string.h>

#include "a53.h"
#include "console.h"
#include "gic.h"
#include "system.h"
#include "tkvm_calls.h"

/* Lower is more urgent. */
#define IRQ_DEFAULT_PRIORITY 0xA0

#define PSCI_CPU_SUSPEND 0xC4000001U
#define PSCI_CPU_OFF 0x84000002U
#define PSCI_CPU_ON 0xC4000003U
#define PSCI_SYSTEM_OFF 0x84000008U

/* A program starts with IRQs masked. */
static inline void irq_unmask(void) { __asm__ volatile("msr daifclr, #2" ::: "memory"); }
static inline void irq_mask(void) { __asm__ volatile("msr daifset, #2" ::: "memory"); }

/* Enables an interrupt, for the core that calls. */
void irq_attach(uint32_t id, uint8_t priority, void (*handler)(void));
/* Starts EL2's timer, at the period that the system file gives. */
void tick_start(uint8_t priority, void (*handler)(void));

/* Powers one of the cores 1 to 3, which is off again when `body` returns. The result is PSCI's. */
int64_t core_start(uint32_t core, void (*body)(void));

/* A program may define this, to take exceptions other than IRQs. It may change the frame. */
void on_exception(struct frame* frame);

/* This core's. They stand still in the Secure world, unless the system has `measure`. */
static inline uint64_t cycles(void) {
    isb();
    return READ_SYSREG(pmccntr_el0);
}
