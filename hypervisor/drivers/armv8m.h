/* The registers of an Armv8-M core. */
#pragma once

#include <stdint.h>

typedef volatile uint32_t reg32;

#define REGISTER(address) (*(reg32*)(address))
#define BIT(n) (1U << (n))

struct systick {
    reg32 csr, rvr, cvr;
};

struct nvic {
    reg32 iser[32], icer[32], ispr[32], icpr[32], iabr[32], itns[32];
    volatile uint8_t ipr[496];
};

struct scb {
    reg32 cpuid, icsr, vtor, aircr, scr, ccr, shpr[3], shcsr, cfsr, hfsr, dfsr, mmfar, bfar;
};

struct mpu {
    reg32 type, ctrl, rnr, rbar, rlar, aliases[7], mair[2];
};

struct sau {
    reg32 ctrl, type, rnr, rbar, rlar, sfsr, sfar;
};

#define SYSTICK ((struct systick*)0xE000E010)
#define NVIC ((struct nvic*)0xE000E100)
#define SCB ((struct scb*)0xE000ED00)
#define MPU ((struct mpu*)0xE000ED90)
#define SAU ((struct sau*)0xE000EDD0)
#define CPACR REGISTER(0xE000ED88)
#define NSACR REGISTER(0xE000ED8C)
#define DEMCR REGISTER(0xE000EDFC)
#define STIR REGISTER(0xE000EF00)
#define DWT_CTRL REGISTER(0xE0001000)
#define DWT_CYCCNT REGISTER(0xE0001004)
/* The other world's, for Secure code. */
#define SYSTICK_NS ((struct systick*)0xE002E010)
#define SCB_NS ((struct scb*)0xE002ED00)
#define MPU_NS ((struct mpu*)0xE002ED90)

#define AIRCR_KEY 0x05FA0000U
#define AIRCR_SYSRESETREQS BIT(3)
#define AIRCR_PRIS BIT(14)
#define CCR_STKOFHFNMIGN BIT(10)
#define ICSR_PENDSTSET BIT(26)
#define ICSR_PENDSVSET BIT(28)
#define SCR_SLEEPDEEPS BIT(3)
#define SYSTICK_ENABLE BIT(0)
#define SYSTICK_INTERRUPT BIT(1)
#define SYSTICK_CORE_CLOCK BIT(2)
#define XPSR_THUMB BIT(24)

enum exception {
    NMI = 2,
    HARD_FAULT = 3,
    MEM_MANAGE = 4,
    BUS_FAULT = 5,
    USAGE_FAULT = 6,
    SECURE_FAULT = 7,
    SVCALL = 11,
    PENDSV = 14,
    SYSTICK_EXCEPTION = 15,
    FIRST_IRQ = 16,
};

/* What the hardware stacks on an exception. */
struct frame {
    uint32_t r0, r1, r2, r3, r12, lr, pc, xpsr;
};

#define GET_SPECIAL(name, variable) __asm__ volatile("mrs %0, " #name : "=r"(variable))
#define SET_SPECIAL(name, value) __asm__ volatile("msr " #name ", %0" : : "r"(value) : "memory")

static inline void synchronize(void) { __asm__ volatile("dsb; isb" ::: "memory"); }

static inline void wait_for_interrupt(void) { __asm__ volatile("wfi" ::: "memory"); }

static inline void enable_irq(unsigned irq, uint8_t priority) {
    NVIC->ipr[irq] = priority;
    NVIC->iser[irq / 32] = BIT(irq % 32);
}

static inline void start_cycle_counter(void) {
    DEMCR |= BIT(24);
    DWT_CTRL |= 1;
}
