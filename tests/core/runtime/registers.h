#pragma once

#include <stdint.h>

#define REG(address) (*(volatile uint32_t*)(address))
#define BIT(n) (1U << (n))
// How Secure code reaches the Non-secure view of a system register.
#define NS(reg) REG((uint32_t)&(reg) + 0x20000)

#define SYST_CSR REG(0xE000E010)
#define SYST_RVR REG(0xE000E014)
#define SYST_CVR REG(0xE000E018)
#define ISER REG(0xE000E100)
#define ICER REG(0xE000E180)
#define ISPR REG(0xE000E200)
#define ICPR REG(0xE000E280)
#define IABR REG(0xE000E300)
#define ITNS REG(0xE000E380)
#define IPR(irq) (*(volatile uint8_t*)(0xE000E400 + (irq)))
#define ICSR REG(0xE000ED04)
#define VTOR REG(0xE000ED08)
#define AIRCR REG(0xE000ED0C)
#define SCR REG(0xE000ED10)
#define CCR REG(0xE000ED14)
#define SHPR(exception) (*(volatile uint8_t*)(0xE000ED14 + (exception)))
#define SHPR_NS(exception) (*(volatile uint8_t*)(0xE002ED14 + (exception)))
#define SHCSR REG(0xE000ED24)
#define CFSR REG(0xE000ED28)
#define HFSR REG(0xE000ED2C)
#define MMFAR REG(0xE000ED34)
#define BFAR REG(0xE000ED38)
#define CPACR REG(0xE000ED88)
#define NSACR REG(0xE000ED8C)
#define MPU_CTRL REG(0xE000ED94)
#define MPU_RNR REG(0xE000ED98)
#define MPU_RBAR REG(0xE000ED9C)
#define MPU_RLAR REG(0xE000EDA0)
#define MPU_MAIR0 REG(0xE000EDC0)
#define SAU_CTRL REG(0xE000EDD0)
#define SAU_RNR REG(0xE000EDD8)
#define SAU_RBAR REG(0xE000EDDC)
#define SAU_RLAR REG(0xE000EDE0)
#define SFSR REG(0xE000EDE4)
#define SFAR REG(0xE000EDE8)
#define DEMCR REG(0xE000EDFC)
#define STIR REG(0xE000EF00)
#define FPCCR REG(0xE000EF34)
#define FPCAR REG(0xE000EF38)
#define FPDSCR REG(0xE000EF3C)
#define DWT_CTRL REG(0xE0001000)
#define DWT_CYCCNT REG(0xE0001004)

#define CPU_IDENTITY REG(0x5001F000)
#define RESET_SYNDROME REG(0x50021100)
#define RESET_MASK REG(0x50021104)
#define SWRESET REG(0x50021108)
#define INITSVTOR1 REG(0x50021114)
#define CPUWAIT REG(0x50021118)
#define NMI_ENABLE REG(0x5002111C)
#define SECRESPCFG REG(0x50080010)
#define NSCCFG REG(0x50080014)
#define SECPPCINTSTAT REG(0x50080020)
#define SECPPCINTEN REG(0x50080028)
#define APBNSPPC0 REG(0x50080070)
#define APBSPPPC0 REG(0x500800B0)
#define MPC(bank, offset) REG(0x50083000 + 0x1000 * (bank) + (offset))
#define TIMER0_CTRL REG(0x50000000)
#define TIMER0_VALUE REG(0x50000004)
#define TIMER0_RELOAD REG(0x50000008)
#define TIMER0_INTCLEAR REG(0x5000000C)

// clang-format off
enum { NMI = 2, HARD_FAULT, MEM_MANAGE, BUS_FAULT, USAGE_FAULT, SECURE_FAULT,
       SVCALL = 11, PENDSV = 14, SYSTICK, IRQ0, TIMER0_IRQ = 3 };
enum { VECTKEY = 0x05FA0000, SYSRESETREQ = 4, SYSRESETREQS = 8, BFHFNMINS = 0x2000, PRIS = 0x4000 };
enum { RETTOBASE = 1 << 11, PENDSTSET = 1 << 26, PENDSVSET = 1 << 28 };
enum { USERSETMPEND = 2, UNALIGN_TRP = 8, DIV_0_TRP = 0x10, BFHFNMIGN = 0x100, STKOFHFNMIGN = 0x400 };
enum { SLEEPONEXIT = 2, SEVONPEND = 0x10 };
enum { NPRIV = 1, SPSEL = 2, FPCA = 4, SFPA = 8 };
enum { ENABLE = 1, ALLNS = 2, HFNMIENA = 2, PRIVDEFENA = 4 };
enum { XN = 1, ANYONE = 2, READ_ONLY = 4 };
enum { MPC_CTRL = 0, BLK_MAX = 0x10, BLK_IDX = 0x18, BLK_LUT = 0x1C, INT_STAT = 0x20,
       INT_INFO1 = 0x2C, INT_INFO2 = 0x30 };
// clang-format on

#define DO(text) __asm__ volatile(text::: "r0", "r1", "r2", "r3", "r12", "lr", "cc", "memory")
#define SYNC() __asm__ volatile("dsb; isb" ::: "memory")
#define SET(special, value) __asm__ volatile("msr " #special ", %0; isb" ::"r"(value) : "memory")
#define GET(special)                                                                               \
    ({                                                                                             \
        uint32_t value_;                                                                           \
        __asm__ volatile("mrs %0, " #special : "=r"(value_));                                      \
        value_;                                                                                    \
    })
