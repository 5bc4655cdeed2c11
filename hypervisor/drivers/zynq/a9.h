/* The system registers of a Cortex-A9, for C, C++ and assembly. */
#pragma once

#define MODE_USER 0x10
#define MODE_FIQ 0x11
#define MODE_IRQ 0x12
#define MODE_SUPERVISOR 0x13
#define MODE_MONITOR 0x16
#define MODE_ABORT 0x17
#define MODE_UNDEFINED 0x1B
#define MODE_SYSTEM 0x1F
#define CPSR_MODE 0x1F
#define CPSR_THUMB 0x20
#define CPSR_NO_IRQ 0x80

#define SCR_NON_SECURE 0x1
#define SCR_MONITOR_FIQ 0x4
#define SCR_MONITOR_ABORT 0x8

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stdint.h>

typedef volatile uint32_t reg32;

#define REGISTER(address) (*(reg32*)(address))
#define BIT(n) (1U << (n))

#define COPROCESSOR(p, name, opc1, crn, crm, opc2)                                                 \
    static inline uint32_t read_##name(void) {                                                     \
        uint32_t value;                                                                            \
        __asm__ volatile("mrc " #p ", " #opc1 ", %0, c" #crn ", c" #crm ", " #opc2 : "=r"(value)); \
        return value;                                                                              \
    }                                                                                              \
    static inline void write_##name(uint32_t value) {                                              \
        __asm__ volatile("mcr " #p ", " #opc1 ", %0, c" #crn ", c" #crm ", " #opc2::"r"(value)     \
                         : "memory");                                                              \
    }
#define CP15(...) COPROCESSOR(p15, __VA_ARGS__)

/* All that Non-secure software can change, but for the performance counters. */
/* clang-format off */
#define NON_SECURE_CP15(each) \
    each(csselr, 2, 0, 0, 0) each(sctlr, 0, 1, 0, 0) each(cpacr, 0, 1, 0, 2) \
    each(ttbr0, 0, 2, 0, 0) each(ttbr1, 0, 2, 0, 1) each(ttbcr, 0, 2, 0, 2) \
    each(dacr, 0, 3, 0, 0) each(dfsr, 0, 5, 0, 0) each(ifsr, 0, 5, 0, 1) \
    each(dfar, 0, 6, 0, 0) each(ifar, 0, 6, 0, 2) each(par, 0, 7, 4, 0) \
    each(pmuserenr, 0, 9, 14, 0) each(prrr, 0, 10, 2, 0) each(nmrr, 0, 10, 2, 1) \
    each(vbar, 0, 12, 0, 0) each(contextidr, 0, 13, 0, 1) each(tpidrurw, 0, 13, 0, 2) \
    each(tpidruro, 0, 13, 0, 3) each(tpidrprw, 0, 13, 0, 4)
/* clang-format on */

NON_SECURE_CP15(CP15)
CP15(ccsidr, 1, 0, 0, 0)
CP15(actlr, 0, 1, 0, 1)
CP15(scr, 0, 1, 1, 0)
CP15(nsacr, 0, 1, 1, 2)
CP15(iciallu, 0, 7, 5, 0)
CP15(bpiall, 0, 7, 5, 6)
CP15(dcisw, 0, 7, 6, 2)
CP15(dccimvac, 0, 7, 14, 1)
CP15(dccisw, 0, 7, 14, 2)
CP15(tlbiall, 0, 8, 7, 0)
CP15(tlbimva, 0, 8, 7, 1)
CP15(pmcr, 0, 9, 12, 0)
CP15(pmcntenset, 0, 9, 12, 1)
CP15(pmccntr, 0, 9, 13, 0)
COPROCESSOR(p14, teecr, 6, 0, 0, 0)
COPROCESSOR(p14, teehbr, 6, 1, 0, 0)

#define SCTLR_MMU BIT(0)
#define SCTLR_DATA_CACHE BIT(2)
#define SCTLR_PREDICTION BIT(11)
#define SCTLR_INSTRUCTION_CACHE BIT(12)
#define ACTLR_SMP BIT(6)
#define NSACR_VFP (BIT(10) | BIT(11))

static inline void dsb(void) { __asm__ volatile("dsb" ::: "memory"); }
static inline void isb(void) { __asm__ volatile("isb" ::: "memory"); }
static inline void wait_for_interrupt(void) { __asm__ volatile("dsb; wfi" ::: "memory"); }

/* It is never reset, so that both worlds count on one time base. */
static inline void start_cycle_counter(void) {
    write_pmcr(read_pmcr() | BIT(0));
    write_pmcntenset(BIT(31));
}

static inline uint32_t cycles(void) { return read_pmccntr(); }
#endif
