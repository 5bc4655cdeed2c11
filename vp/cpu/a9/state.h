// The architectural state that the engine does not hold.
#pragma once

#include <array>

#include "base/bits.h"

namespace twoworlds::a9 {

enum Mode : uint8_t {
    USER = 0x10,
    FIQ = 0x11,
    IRQ = 0x12,
    SUPERVISOR = 0x13,
    MONITOR = 0x16,
    ABORT = 0x17,
    UNDEFINED = 0x1B,
    SYSTEM = 0x1F,
};

inline constexpr std::array kModes{USER, FIQ, IRQ, SUPERVISOR, MONITOR, ABORT, UNDEFINED, SYSTEM};

// The modes that have registers of their own.
inline constexpr std::array kBankNames{std::pair{USER, "usr"},     std::pair{FIQ, "fiq"},
                                       std::pair{IRQ, "irq"},      std::pair{SUPERVISOR, "svc"},
                                       std::pair{MONITOR, "mon"},  std::pair{ABORT, "abt"},
                                       std::pair{UNDEFINED, "und"}};

// Bit numbers.
namespace psr {
constexpr unsigned T = 5, F = 6, I = 7, A = 8, E = 9;
}
namespace scr {
constexpr unsigned NS = 0, IRQ = 1, FIQ = 2, EA = 3, FW = 4, AW = 5;
}
namespace sctlr {
constexpr unsigned M = 0, A = 1, C = 2, SW = 10, Z = 11, I = 12, V = 13, RR = 14, EE = 25, TRE = 28,
                   AFE = 29, TE = 30;
}
namespace actlr {
constexpr unsigned FW = 0, SMP = 6;
}
namespace nsacr {
constexpr unsigned CP10 = 10, D32DIS = 14, ASEDIS = 15, TL = 17, SMP = 18;
}

// The CP15 registers that hold a value.
enum Cp15 : uint8_t {
    // One for each world.
    CSSELR,
    SCTLR,
    TTBR0,
    TTBR1,
    TTBCR,
    DACR,
    DFSR,
    IFSR,
    DFAR,
    IFAR,
    PAR,
    PRRR,
    NMRR,
    VBAR,
    CONTEXTIDR,
    TPIDRURW,
    TPIDRURO,
    TPIDRPRW,
    // One only.
    ACTLR,
    CPACR,
    SCR,
    SDER,
    NSACR,
    VCR,
    TLB_LOCKDOWN,
    MVBAR,
    VIR,
    POWER_CONTROL,
    DIAGNOSTIC,
    POWER_DIAGNOSTIC,
    CP15_REGISTERS,
    FIRST_UNBANKED = ACTLR,
};

using Cp15Bank = std::array<uint32_t, CP15_REGISTERS>;

// As a fault status register holds it.
using FaultStatus = uint32_t;
namespace fault {
constexpr FaultStatus NONE = 0, ALIGNMENT = 0x1, DEBUG = 0x2, EXTERNAL = 0x8, ASYNCHRONOUS = 0x406;
constexpr FaultStatus WRITE = 0x800, SLAVE_ERROR = 0x1000;

constexpr bool external(FaultStatus status) {
    const uint32_t kind = status & 0x40F;
    return kind == EXTERNAL || kind == ASYNCHRONOUS || kind == 0xC || kind == 0xE;
}
} // namespace fault

struct State {
    struct Banked {
        uint32_t sp = 0, lr = 0, spsr = 0;
    };

    Mode mode() const { return static_cast<Mode>(field(control, 4, 0)); }
    bool privileged() const { return mode() != USER; }
    bool has_spsr() const { return mode() != USER && mode() != SYSTEM; }
    bool secure() const { return mode() == MONITOR || !scr(scr::NS); }
    bool scr(unsigned n) const { return has_bit(cp15[1][SCR], n); }

    Banked& banked(unsigned of) { return modes[of == SYSTEM ? 0 : of % 16]; }
    const Banked& banked(unsigned of) const { return modes[of == SYSTEM ? 0 : of % 16]; }
    Cp15Bank& bank(bool of_secure) { return cp15[of_secure ? 1 : 0]; }
    // The bank that rules the running code. In monitor mode MRC and MCR may see the other.
    const Cp15Bank& ruling() const { return cp15[secure() ? 1 : 0]; }
    uint32_t unbanked(Cp15 name) const { return cp15[1][name]; }

    uint32_t control = SUPERVISOR | bit(psr::F) | bit(psr::I) | bit(psr::A); // of the CPSR; also E
    std::array<Banked, 16> modes{};
    std::array<uint32_t, 5> other_high{}; // r8-r12 of FIQ mode, or in that mode of all others
    std::array<Cp15Bank, 2> cp15{};       // Non-secure, Secure
    uint32_t fpexc = 0;
    uint32_t teecr = 0, teehbr = 0;
    FaultStatus pending_abort = fault::NONE;
};

} // namespace twoworlds::a9
