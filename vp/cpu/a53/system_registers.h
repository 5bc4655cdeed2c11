// The system registers that only hold what is written to them, and what can trap their use.
#pragma once

#include <array>

#include "cpu/a53/config.h"

namespace twoworlds::a53 {

// As in bits [20:5] of an MRS, MSR or SYS.
constexpr uint16_t key_of(unsigned op0, unsigned op1, unsigned crn, unsigned crm, unsigned op2) {
    return op0 << 14 | op1 << 11 | crn << 7 | crm << 3 | op2;
}

struct Key {
    explicit constexpr Key(uint32_t word)
        : all(field(word, 20, 5)), op0(field(word, 20, 19)), op1(field(word, 18, 16)),
          crn(field(word, 15, 12)), crm(field(word, 11, 8)), op2(field(word, 7, 5)) {}

    // The lowest exception level that may use it.
    unsigned level() const { return std::array{1, 1, 1, 0, 2, 4, 3, 1}[op1]; }

    unsigned all, op0, op1, crn, crm, op2;
};

enum class Guard : uint8_t {
    None,
    Memory, // HCR_EL2.TVM and TRVM
    Auxiliary,
    Private, // of this implementation
    CacheChoice,
    FloatControl,
    Debug,
    DebugPower,
    OwnThread, // EL0 may only read it
};

// clang-format off
//    name            op0 op1 CRn CRm op2 writable bits           guard
#define A53_REGISTERS(X)                                                        \
    X(SCTLR_EL1,       3, 0,  1,  0, 0, 0x040D'D23F,              Memory)       \
    X(ACTLR_EL1,       3, 0,  1,  0, 1, 0,                        Auxiliary)    \
    X(CPACR_EL1,       3, 0,  1,  0, 2, 0x0030'0000,              FloatControl) \
    X(TTBR0_EL1,       3, 0,  2,  0, 0, kAll,                     Memory)       \
    X(TTBR1_EL1,       3, 0,  2,  0, 1, kAll,                     Memory)       \
    X(TCR_EL1,         3, 0,  2,  0, 2, 0x77'FFFF'FFBF,           Memory)       \
    X(SPSR_EL1,        3, 0,  4,  0, 0, kWord,                    None)         \
    X(ELR_EL1,         3, 0,  4,  0, 1, kAll,                     None)         \
    X(SP_EL0,          3, 0,  4,  1, 0, kAll,                     None)         \
    X(AFSR0_EL1,       3, 0,  5,  1, 0, 0,                        Memory)       \
    X(AFSR1_EL1,       3, 0,  5,  1, 1, 0,                        Memory)       \
    X(ESR_EL1,         3, 0,  5,  2, 0, kWord,                    Memory)       \
    X(FAR_EL1,         3, 0,  6,  0, 0, kAll,                     Memory)       \
    X(PAR_EL1,         3, 0,  7,  4, 0, kAll,                     None)         \
    X(MAIR_EL1,        3, 0, 10,  2, 0, kAll,                     Memory)       \
    X(AMAIR_EL1,       3, 0, 10,  3, 0, 0,                        Memory)       \
    X(VBAR_EL1,        3, 0, 12,  0, 0, ~0x7FFULL,                None)         \
    X(CONTEXTIDR_EL1,  3, 0, 13,  0, 1, kWord,                    Memory)       \
    X(TPIDR_EL1,       3, 0, 13,  0, 4, kAll,                     None)         \
    X(CNTKCTL_EL1,     3, 0, 14,  1, 0, 0x3FF,                    None)         \
    X(L2CTLR_EL1,      3, 1, 11,  0, 2, 0x21,                     Private)      \
    X(L2ECTLR_EL1,     3, 1, 11,  0, 3, 7,                        Private)      \
    X(L2ACTLR_EL1,     3, 1, 15,  0, 0, kWord,                    Private)      \
    X(CPUACTLR_EL1,    3, 1, 15,  2, 0, kAll,                     Private)      \
    X(CPUECTLR_EL1,    3, 1, 15,  2, 1, 0x7F,                     Private)      \
    X(CPUMERRSR_EL1,   3, 1, 15,  2, 2, 0,                        Private)      \
    X(L2MERRSR_EL1,    3, 1, 15,  2, 3, 0,                        Private)      \
    X(CSSELR_EL1,      3, 2,  0,  0, 0, 0xF,                      CacheChoice)  \
    X(TPIDR_EL0,       3, 3, 13,  0, 2, kAll,                     None)         \
    X(TPIDRRO_EL0,     3, 3, 13,  0, 3, kAll,                     OwnThread)    \
    X(VPIDR_EL2,       3, 4,  0,  0, 0, kWord,                    None)         \
    X(VMPIDR_EL2,      3, 4,  0,  0, 5, kAll,                     None)         \
    X(SCTLR_EL2,       3, 4,  1,  0, 0, 0x0008'100F,              None)         \
    X(ACTLR_EL2,       3, 4,  1,  0, 1, 0x73,                     None)         \
    X(HCR_EL2,         3, 4,  1,  1, 0, 0x3'5FFF'FFFF,            None)         \
    X(MDCR_EL2,        3, 4,  1,  1, 1, 0xFFF,                    Debug)        \
    X(CPTR_EL2,        3, 4,  1,  1, 2, 0x8000'0400,              FloatControl) \
    X(HSTR_EL2,        3, 4,  1,  1, 3, 0xBFEF,                   None)         \
    X(HACR_EL2,        3, 4,  1,  1, 7, 0,                        None)         \
    X(TTBR0_EL2,       3, 4,  2,  0, 0, kAll,                     None)         \
    X(TCR_EL2,         3, 4,  2,  0, 2, 0x0017'FF3F,              None)         \
    X(VTTBR_EL2,       3, 4,  2,  1, 0, kAll,                     None)         \
    X(VTCR_EL2,        3, 4,  2,  1, 2, 0x0007'FFFF,              None)         \
    X(DACR32_EL2,      3, 4,  3,  0, 0, kWord,                    None)         \
    X(SPSR_EL2,        3, 4,  4,  0, 0, kWord,                    None)         \
    X(ELR_EL2,         3, 4,  4,  0, 1, kAll,                     None)         \
    X(SP_EL1,          3, 4,  4,  1, 0, kAll,                     None)         \
    X(SPSR_IRQ,        3, 4,  4,  3, 0, kWord,                    None)         \
    X(SPSR_ABT,        3, 4,  4,  3, 1, kWord,                    None)         \
    X(SPSR_UND,        3, 4,  4,  3, 2, kWord,                    None)         \
    X(SPSR_FIQ,        3, 4,  4,  3, 3, kWord,                    None)         \
    X(IFSR32_EL2,      3, 4,  5,  0, 1, kWord,                    None)         \
    X(AFSR0_EL2,       3, 4,  5,  1, 0, 0,                        None)         \
    X(AFSR1_EL2,       3, 4,  5,  1, 1, 0,                        None)         \
    X(ESR_EL2,         3, 4,  5,  2, 0, kWord,                    None)         \
    X(FPEXC32_EL2,     3, 4,  5,  3, 0, 0x4000'0000,              None)         \
    X(FAR_EL2,         3, 4,  6,  0, 0, kAll,                     None)         \
    X(HPFAR_EL2,       3, 4,  6,  0, 4, 0xFF'FFFF'FFF0,           None)         \
    X(MAIR_EL2,        3, 4, 10,  2, 0, kAll,                     None)         \
    X(AMAIR_EL2,       3, 4, 10,  3, 0, 0,                        None)         \
    X(VBAR_EL2,        3, 4, 12,  0, 0, ~0x7FFULL,                None)         \
    X(TPIDR_EL2,       3, 4, 13,  0, 2, kAll,                     None)         \
    X(CNTHCTL_EL2,     3, 4, 14,  1, 0, 0xFF,                     None)         \
    X(SCTLR_EL3,       3, 6,  1,  0, 0, 0x0008'100F,              None)         \
    X(ACTLR_EL3,       3, 6,  1,  0, 1, 0x73,                     None)         \
    X(SCR_EL3,         3, 6,  1,  1, 0, 0x3B8F,                   None)         \
    X(SDER32_EL3,      3, 6,  1,  1, 1, 3,                        None)         \
    X(CPTR_EL3,        3, 6,  1,  1, 2, 0x8000'0400,              None)         \
    X(MDCR_EL3,        3, 6,  1,  3, 1, 0x0033'C640,              None)         \
    X(TTBR0_EL3,       3, 6,  2,  0, 0, kAll,                     None)         \
    X(TCR_EL3,         3, 6,  2,  0, 2, 0x0017'FF3F,              None)         \
    X(SPSR_EL3,        3, 6,  4,  0, 0, kWord,                    None)         \
    X(ELR_EL3,         3, 6,  4,  0, 1, kAll,                     None)         \
    X(SP_EL2,          3, 6,  4,  1, 0, kAll,                     None)         \
    X(SP_EL3,          0, 0,  0,  0, 0, kAll,                     None)         \
    X(AFSR0_EL3,       3, 6,  5,  1, 0, 0,                        None)         \
    X(AFSR1_EL3,       3, 6,  5,  1, 1, 0,                        None)         \
    X(ESR_EL3,         3, 6,  5,  2, 0, kWord,                    None)         \
    X(FAR_EL3,         3, 6,  6,  0, 0, kAll,                     None)         \
    X(MAIR_EL3,        3, 6, 10,  2, 0, kAll,                     None)         \
    X(AMAIR_EL3,       3, 6, 10,  3, 0, 0,                        None)         \
    X(VBAR_EL3,        3, 6, 12,  0, 0, ~0x7FFULL,                None)         \
    X(RMR_EL3,         3, 6, 12,  0, 2, 2,                        None)         \
    X(TPIDR_EL3,       3, 6, 13,  0, 2, kAll,                     None)         \
    X(MDCCINT_EL1,     2, 0,  0,  2, 0, 0x6000'0000,              Debug)        \
    X(MDSCR_EL1,       2, 0,  0,  2, 2, 0x6CE0'F041,              Debug)        \
    X(OSDTRRX_EL1,     2, 0,  0,  0, 2, kWord,                    Debug)        \
    X(OSDTRTX_EL1,     2, 0,  0,  3, 2, kWord,                    Debug)        \
    X(OSECCR_EL1,      2, 0,  0,  6, 2, kWord,                    Debug)        \
    X(OSDLR_EL1,       2, 0,  1,  3, 4, 1,                        DebugPower)   \
    X(DBGPRCR_EL1,     2, 0,  1,  4, 4, 1,                        DebugPower)   \
    X(DBGVCR32_EL2,    2, 4,  0,  7, 0, kWord,                    Debug)
// clang-format on

enum Register : uint8_t {
#define A53_NAME(name, ...) name,
    A53_REGISTERS(A53_NAME)
#undef A53_NAME
        kRegisterCount
};

struct RegisterRow {
    static constexpr uint64_t kAll = ~0ULL, kWord = 0xFFFF'FFFF;

    const char* name;
    uint16_t key;
    uint64_t writable;
    Guard guard;
};

inline constexpr std::array<RegisterRow, kRegisterCount> kRegisterRows = [] {
    constexpr uint64_t kAll = RegisterRow::kAll, kWord = RegisterRow::kWord;
#define A53_ROW(name, op0, op1, crn, crm, op2, writable, guard)                                    \
    RegisterRow{#name, key_of(op0, op1, crn, crm, op2), writable, Guard::guard},
    return std::array{A53_REGISTERS(A53_ROW)};
#undef A53_ROW
}();

// What each exception level has one of. EL0 has only a stack pointer.
struct LevelRegisters {
    Register sp, sctlr, spsr, elr, esr, far, vbar;
};
inline constexpr std::array<LevelRegisters, 4> kOfLevel{{
    {SP_EL0, SCTLR_EL1, SPSR_EL1, ELR_EL1, ESR_EL1, FAR_EL1, VBAR_EL1},
    {SP_EL1, SCTLR_EL1, SPSR_EL1, ELR_EL1, ESR_EL1, FAR_EL1, VBAR_EL1},
    {SP_EL2, SCTLR_EL2, SPSR_EL2, ELR_EL2, ESR_EL2, FAR_EL2, VBAR_EL2},
    {SP_EL3, SCTLR_EL3, SPSR_EL3, ELR_EL3, ESR_EL3, FAR_EL3, VBAR_EL3},
}};

// clang-format off
namespace sctlr {
enum Bit : uint8_t { M = 0, A = 1, C = 2, SA = 3, SA0 = 4, UMA = 9, I = 12, DZE = 14, UCT = 15,
                     NTWI = 16, NTWE = 18, WXN = 19, UCI = 26 };
}
namespace scr {
enum Bit : uint8_t { NS = 0, IRQ = 1, FIQ = 2, EA = 3, SMD = 7, HCE = 8, SIF = 9, RW = 10, ST = 11,
                     TWI = 12, TWE = 13 };
}
namespace hcr {
enum Bit : uint8_t { VM = 0, SWIO = 1, PTW = 2, FMO = 3, IMO = 4, AMO = 5, VF = 6, VI = 7, VSE = 8,
                     FB = 9, DC = 12, TWI = 13, TWE = 14, TID1 = 16, TID2 = 17, TID3 = 18, TSC = 19,
                     TIDCP = 20, TACR = 21, TSW = 22, TPC = 23, TPU = 24, TTLB = 25, TVM = 26,
                     TGE = 27, TDZ = 28, TRVM = 30, RW = 31, CD = 32, ID = 33 };
}
namespace mdcr {
enum Bit : uint8_t { TPMCR = 5, TPM = 6, HPME = 7, TDE = 8, TDA = 9, TDOSA = 10, TDRA = 11, SPME = 17 };
}
namespace cptr {
enum Bit : uint8_t { TFP = 10, TCPAC = 31 };
}
namespace pstate {
enum Bit : uint8_t { F = 6, I = 7, A = 8, D = 9, IL = 20 };
constexpr uint32_t kMasks = 0x3C0;
}
// clang-format on

} // namespace twoworlds::a53
