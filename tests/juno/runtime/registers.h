// Single instructions, and the fields of Armv8.0's system registers.
#pragma once

#include <stdint.h>

#define BIT(n) (1UL << (n))
#define REG(address) (*(volatile uint32_t*)(uintptr_t)(address))
#define REG8(address) (*(volatile uint8_t*)(uintptr_t)(address))
#define REG64(address) (*(volatile uint64_t*)(uintptr_t)(address))
#define DO(text) __asm__ volatile(text::: "memory")
#define SYNC() DO("dsb sy; isb")

// Runs `text` on x0 and x1, and gives x0. Fixed registers keep the compiler out of syndromes.
#define RUN(text, first, second)                                                                   \
    ({                                                                                             \
        const uint64_t run_first = (uint64_t)(first), run_second = (uint64_t)(second);             \
        register uint64_t x0 __asm__("x0") = run_first;                                            \
        register uint64_t x1 __asm__("x1") = run_second;                                           \
        __asm__ volatile(text : "+r"(x0), "+r"(x1)::"x2", "x3", "x4", "x30", "memory", "cc");      \
        x0;                                                                                        \
    })

enum { UNREAD = 0xBAD }; // what a read gives if it is skipped for an exception

#define TEXT(name) #name
#define GET(r) RUN("mrs x0, " TEXT(r), UNREAD, 0)
#define SET(r, value) RUN("msr " TEXT(r) ", x0; isb", value, 0)
#define RAISE(r, bits) SET(r, GET(r) | (bits))
#define LOWER(r, bits) SET(r, GET(r) & ~(uint64_t)(bits))
#define MAINTAIN(operation, operand) RUN("dsb sy; " operation ", x0; dsb sy; isb", operand, 0)
#define AT(operation, address) RUN("at " #operation ", x0; isb; mrs x0, par_el1", address, 0)

#define cpuectlr_el1 s3_1_c15_c2_1

// clang-format off
enum { PSR_F = BIT(6), PSR_I = BIT(7), PSR_A = BIT(8), PSR_MASKS = 0x3C0, PSR_IL = BIT(20) };
enum { SCR_NS = 1, SCR_IRQ = 2, SCR_FIQ = 4, SCR_EA = 8, SCR_SMD = BIT(7), SCR_HCE = BIT(8),
       SCR_SIF = BIT(9), SCR_RW = BIT(10), SCR_ST = BIT(11), SCR_TWI = BIT(12), SCR_TWE = BIT(13),
       SCR_USUAL = 0x30 | SCR_HCE | SCR_RW };
enum { HCR_VM = 1, HCR_PTW = 4, HCR_FMO = 8, HCR_IMO = 16, HCR_AMO = 32,
       HCR_VF = BIT(6), HCR_VI = BIT(7), HCR_VSE = BIT(8), HCR_FB = BIT(9), HCR_DC = BIT(12),
       HCR_TWI = BIT(13), HCR_TWE = BIT(14), HCR_TID1 = BIT(16),
       HCR_TID2 = BIT(17), HCR_TID3 = BIT(18), HCR_TSC = BIT(19), HCR_TIDCP = BIT(20),
       HCR_TACR = BIT(21), HCR_TSW = BIT(22), HCR_TPC = BIT(23), HCR_TPU = BIT(24),
       HCR_TTLB = BIT(25), HCR_TVM = BIT(26), HCR_TGE = BIT(27), HCR_TDZ = BIT(28),
       HCR_TRVM = BIT(30), HCR_RW = BIT(31), HCR_CD = BIT(32), HCR_ID = BIT(33) };
enum { SCTLR_M = 1, SCTLR_A = 2, SCTLR_C = 4, SCTLR_SA = 8, SCTLR_SA0 = 16, SCTLR_UMA = BIT(9),
       SCTLR_I = BIT(12), SCTLR_DZE = BIT(14), SCTLR_UCT = BIT(15), SCTLR_NTWI = BIT(16),
       SCTLR_NTWE = BIT(18), SCTLR_WXN = BIT(19), SCTLR_UCI = BIT(26),
       SCTLR_EL1_USUAL = 0x30D50800, SCTLR_USUAL = 0x30C50830 };
enum { CPTR_TFP = BIT(10), CPTR_TCPAC = BIT(31), CPACR_FP = 3 << 20 };
enum { MDCR_TPMCR = BIT(5), MDCR_TPM = BIT(6), MDCR_HPME = BIT(7), MDCR_TDE = BIT(8),
       MDCR_TDA = BIT(9), MDCR_TDOSA = BIT(10), MDCR_TDRA = BIT(11), MDCR_SPME = BIT(17) };
enum { TIMER_ON = 1, TIMER_MASKED = 2, TIMER_DUE = 4 };
enum { SMPEN = BIT(6) };
enum { EC_SVC = 0x15, EC_HVC, EC_SMC, EC_SYSTEM, EC_FETCH_BELOW = 0x20, EC_PC_ALIGNMENT = 0x22,
       EC_DATA_BELOW = 0x24, EC_DATA };
enum { RET = 0xD65F03C0, MOV_X0 = 0xD2800000 }; // the constant goes at bit 5
// clang-format on
