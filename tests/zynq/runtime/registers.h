// What any Cortex-A9 MPCore has: coprocessor registers, and the private region that CBAR gives.
#pragma once

#include <stdint.h>

#define BIT(n) (1U << (n))
#define REG(address) (*(volatile uint32_t*)(address))
#define REG8(address) (*(volatile uint8_t*)(address))
#define DO(text) __asm__ volatile(text::: "memory")
#define SYNC() DO("dsb; isb")

// A register is named by its fields, where MRC and MCR have them.
#define CP15(op1, n, m, op2) ((op1) << 21 | (n) << 16 | 15 << 8 | (op2) << 5 | (m))
#define CP14(op1, n, m, op2) (CP15(op1, n, m, op2) - (1 << 8))
#define FIELDS(r)                                                                                  \
    "i"((r) >> 8 & 15), "i"((r) >> 21), "i"((r) >> 16 & 15), "i"((r) & 15), "i"((r) >> 5 & 7)

// What a read gives if it is skipped for an exception.
enum { UNREAD = 0xBAD };

#define READ(text, ...)                                                                            \
    ({                                                                                             \
        uint32_t read_value = UNREAD;                                                              \
        __asm__ volatile(text : "+r"(read_value) : __VA_ARGS__ : "memory");                        \
        read_value;                                                                                \
    })
#define WRITE(text, value) __asm__ volatile(text::"r"(value) : "memory", "cc")
#define GET(r) READ("mrc p%c1, %c2, %0, c%c3, c%c4, %c5", FIELDS(r))
#define SET(r, value)                                                                              \
    __asm__ volatile("mcr p%c1, %c2, %0, c%c3, c%c4, %c5; isb" ::"r"(value), FIELDS(r) : "memory")
#define RAISE(r, bits) SET(r, GET(r) | (bits))
#define LOWER(r, bits) SET(r, GET(r) & ~(bits))
#define CPSR READ("mrs %0, cpsr")

// clang-format off
enum {
    MIDR = CP15(0, 0, 0, 0), CTR = CP15(0, 0, 0, 1), TCMTR = CP15(0, 0, 0, 2),
    TLBTR = CP15(0, 0, 0, 3), MPIDR = CP15(0, 0, 0, 5), ID_PFR0 = CP15(0, 0, 1, 0),
    ID_MMFR0 = CP15(0, 0, 1, 4), ID_ISAR0 = CP15(0, 0, 2, 0), CCSIDR = CP15(1, 0, 0, 0),
    CLIDR = CP15(1, 0, 0, 1), AIDR = CP15(1, 0, 0, 7), CSSELR = CP15(2, 0, 0, 0),
    SCTLR = CP15(0, 1, 0, 0), ACTLR = CP15(0, 1, 0, 1), CPACR = CP15(0, 1, 0, 2),
    SCR = CP15(0, 1, 1, 0), SDER = CP15(0, 1, 1, 1), NSACR = CP15(0, 1, 1, 2),
    VCR = CP15(0, 1, 1, 3), TTBR0 = CP15(0, 2, 0, 0), TTBR1 = CP15(0, 2, 0, 1),
    TTBCR = CP15(0, 2, 0, 2), DACR = CP15(0, 3, 0, 0), DFSR = CP15(0, 5, 0, 0),
    IFSR = CP15(0, 5, 0, 1), ADFSR = CP15(0, 5, 1, 0), AIFSR = CP15(0, 5, 1, 1),
    DFAR = CP15(0, 6, 0, 0), IFAR = CP15(0, 6, 0, 2),
    ICIALLUIS = CP15(0, 7, 1, 0), BPIALLIS = CP15(0, 7, 1, 6), PAR = CP15(0, 7, 4, 0),
    ICIALLU = CP15(0, 7, 5, 0), ICIMVAU = CP15(0, 7, 5, 1), CP15ISB = CP15(0, 7, 5, 4),
    BPIALL = CP15(0, 7, 5, 6), DCIMVAC = CP15(0, 7, 6, 1), DCISW = CP15(0, 7, 6, 2),
    ATS1CPR = CP15(0, 7, 8, 0), ATS1CPW = CP15(0, 7, 8, 1), ATS1CUR = CP15(0, 7, 8, 2),
    ATS1CUW = CP15(0, 7, 8, 3), ATS12NSOPR = CP15(0, 7, 8, 4), ATS12NSOPW = CP15(0, 7, 8, 5),
    ATS12NSOUR = CP15(0, 7, 8, 6), ATS12NSOUW = CP15(0, 7, 8, 7),
    DCCMVAC = CP15(0, 7, 10, 1), DCCSW = CP15(0, 7, 10, 2), CP15DSB = CP15(0, 7, 10, 4),
    CP15DMB = CP15(0, 7, 10, 5), DCCMVAU = CP15(0, 7, 11, 1), DCCIMVAC = CP15(0, 7, 14, 1),
    DCCISW = CP15(0, 7, 14, 2),
    TLBIALLIS = CP15(0, 8, 3, 0), TLBIMVAIS = CP15(0, 8, 3, 1), TLBIASIDIS = CP15(0, 8, 3, 2),
    TLBIMVAAIS = CP15(0, 8, 3, 3), TLBIALL = CP15(0, 8, 7, 0), TLBIMVA = CP15(0, 8, 7, 1),
    TLBIASID = CP15(0, 8, 7, 2), TLBIMVAA = CP15(0, 8, 7, 3),
    PMCR = CP15(0, 9, 12, 0), PMCNTENSET = CP15(0, 9, 12, 1), PMCNTENCLR = CP15(0, 9, 12, 2),
    PMOVSR = CP15(0, 9, 12, 3), PMSWINC = CP15(0, 9, 12, 4), PMSELR = CP15(0, 9, 12, 5),
    PMCCNTR = CP15(0, 9, 13, 0), PMXEVTYPER = CP15(0, 9, 13, 1), PMXEVCNTR = CP15(0, 9, 13, 2),
    PMUSERENR = CP15(0, 9, 14, 0), PMINTENSET = CP15(0, 9, 14, 1), PMINTENCLR = CP15(0, 9, 14, 2),
    PRRR = CP15(0, 10, 2, 0), NMRR = CP15(0, 10, 2, 1), VBAR = CP15(0, 12, 0, 0),
    MVBAR = CP15(0, 12, 0, 1), ISR = CP15(0, 12, 1, 0), CONTEXTIDR = CP15(0, 13, 0, 1),
    TPIDRURW = CP15(0, 13, 0, 2), TPIDRURO = CP15(0, 13, 0, 3), TPIDRPRW = CP15(0, 13, 0, 4),
    POWER_CONTROL = CP15(0, 15, 0, 0), DIAGNOSTIC = CP15(0, 15, 0, 1), CBAR = CP15(4, 15, 0, 0),
    DBGDIDR = CP14(0, 0, 0, 0), DBGDSCR = CP14(0, 0, 2, 2), DBGBVR0 = CP14(0, 0, 0, 4),
    DBGBCR0 = CP14(0, 0, 0, 5), DBGWVR0 = CP14(0, 0, 0, 6), DBGWCR0 = CP14(0, 0, 0, 7),
};

enum { USR = 0x10, FIQ, IRQ, SVC, MON = 0x16, ABT, UND = 0x1B, SYS = 0x1F, MODE = 0x1F };
enum { PSR_T = BIT(5), PSR_F = BIT(6), PSR_I = BIT(7), PSR_A = BIT(8), PSR_E = BIT(9),
       PSR_IT = 0x0600FC00, PSR_CONTROL = 0x3FF };
enum { SCR_NS = 1, SCR_IRQ = 2, SCR_FIQ = 4, SCR_EA = 8, SCR_FW = 16, SCR_AW = 32 };
enum { SCTLR_M = 1, SCTLR_A = 2, SCTLR_C = 4, SCTLR_SW = BIT(10), SCTLR_Z = BIT(11),
       SCTLR_I = BIT(12), SCTLR_V = BIT(13), SCTLR_EE = BIT(25), SCTLR_NMFI = BIT(27),
       SCTLR_TRE = BIT(28), SCTLR_AFE = BIT(29), SCTLR_TE = BIT(30) };
enum { ACTLR_FW = 1, ACTLR_SMP = BIT(6) };
enum { CPACR_FPU = 0xF00000, NSACR_FPU = 0xC00, FPEXC_EN = BIT(30) };
enum { MCR = 0xEE000010, MRC = 0xEE100010 }; // in Arm state, with r0
enum { ENABLE_S = 1, ENABLE_NS = 2, ACK_CTL = 4, FIQ_EN = 8, SBPR = 16 };
enum { SGI_TO_OTHERS = BIT(24), SGI_TO_SELF = BIT(25), SGI_NS = BIT(15), SPURIOUS = 0x3FF };
enum { TIMER_RUNS = 1, TIMER_RELOADS = 2, TIMER_INTERRUPTS = 4, TIMER_ID = 29 };
// clang-format on

extern uint32_t private_region;
#define PRIVATE(offset) REG(private_region + (offset))
#define SCU_CONTROL PRIVATE(0x000)
#define SCU_CONFIGURATION PRIVATE(0x004)
#define SCU_SAC PRIVATE(0x050)
#define SCU_SNSAC PRIVATE(0x054)
#define ICCICR PRIVATE(0x100)
#define ICCPMR PRIVATE(0x104)
#define ICCBPR PRIVATE(0x108)
#define ICCIAR PRIVATE(0x10C)
#define ICCEOIR PRIVATE(0x110)
#define ICCRPR PRIVATE(0x114)
#define ICCHPIR PRIVATE(0x118)
#define ICCABPR PRIVATE(0x11C)
#define GLOBAL_COUNTER PRIVATE(0x200)
#define GLOBAL_CONTROL PRIVATE(0x208)
#define TIMER_LOAD PRIVATE(0x600)
#define TIMER_COUNTER PRIVATE(0x604)
#define TIMER_CONTROL PRIVATE(0x608)
#define TIMER_EVENT PRIVATE(0x60C)
#define WATCHDOG_LOAD PRIVATE(0x620)
#define WATCHDOG_CONTROL PRIVATE(0x628)
#define WATCHDOG_RESET PRIVATE(0x630)
#define ICDDCR PRIVATE(0x1000)
#define ICDISR(id) PRIVATE(0x1080 + (id) / 32 * 4)
#define ICDISER(id) PRIVATE(0x1100 + (id) / 32 * 4)
#define ICDICER(id) PRIVATE(0x1180 + (id) / 32 * 4)
#define ICDISPR(id) PRIVATE(0x1200 + (id) / 32 * 4)
#define ICDICPR(id) PRIVATE(0x1280 + (id) / 32 * 4)
#define ICDABR(id) PRIVATE(0x1300 + (id) / 32 * 4)
#define ICDIPR(id) REG8(private_region + 0x1400 + (id))
#define ICDIPTR(id) REG8(private_region + 0x1800 + (id))
#define ICDICFR(id) PRIVATE(0x1C00 + (id) / 16 * 4)
#define ICDSGIR PRIVATE(0x1F00)
