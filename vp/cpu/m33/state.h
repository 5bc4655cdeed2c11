// The architectural state that the engine does not hold. Names are the manual's.
#pragma once

#include <array>

#include "base/bits.h"
#include "cpu/m33/nvic.h"
#include "cpu/m33/protection.h"
#include "cpu/m33/systick.h"

namespace twoworlds::m33 {

// Bit numbers. clang-format would give each a line.
// clang-format off
namespace cfsr {
enum : uint8_t { IACCVIOL = 0, DACCVIOL = 1, MUNSTKERR = 3, MSTKERR = 4, MLSPERR = 5, MMARVALID = 7,
                 IBUSERR = 8, PRECISERR = 9, UNSTKERR = 11, STKERR = 12, LSPERR = 13, BFARVALID = 15,
                 UNDEFINSTR = 16, INVSTATE = 17, INVPC = 18, NOCP = 19, STKOF = 20, UNALIGNED = 24,
                 DIVBYZERO = 25 };
}
namespace sfsr {
enum : uint8_t { INVEP = 0, INVIS = 1, INVER = 2, AUVIOL = 3, INVTRAN = 4, LSPERR = 5, SFARVALID = 6,
                 LSERR = 7 };
}
namespace hfsr {
enum : uint8_t { VECTTBL = 1, FORCED = 30, DEBUGEVT = 31 };
}
namespace ccr {
enum : uint8_t { USERSETMPEND = 1, UNALIGN_TRP = 3, DIV_0_TRP = 4, BFHFNMIGN = 8, STKOFHFNMIGN = 10 };
}
namespace scr {
enum : uint8_t { SLEEPONEXIT = 1, SLEEPDEEP = 2, SLEEPDEEPS = 3, SEVONPEND = 4 };
}
namespace fpccr {
enum : uint8_t { LSPACT = 0, USER = 1, SECURE = 2, THREAD = 3, HFRDY = 4, MMRDY = 5, BFRDY = 6,
                 SFRDY = 7, SPLIMVIOL = 9, UFRDY = 10, TS = 26, CLRONRETS = 27, CLRONRET = 28,
                 LSPENS = 29, LSPEN = 30, ASPEN = 31 };
// The others exist once, in the Secure bank.
constexpr uint32_t kBanked = bit(LSPACT) | bit(USER) | bit(THREAD) | bit(MMRDY) | bit(SPLIMVIOL) |
                             bit(UFRDY) | bit(ASPEN);
}
namespace exc_return {
enum : uint8_t { ES = 0, SPSEL = 2, MODE = 3, FTYPE = 4, DCRS = 5, S = 6 };
}
namespace xpsr {
enum : uint8_t { PADDED = 9, SFPA = 20, T = 24 };
}
// clang-format on

// What each world has for itself.
struct Bank {
    explicit Bank(unsigned mpu_regions) : mpu(mpu_regions) {}

    std::array<uint32_t, 2> sp{}; // main, process; the one in use lives in the engine
    std::array<uint32_t, 2> sp_limit{};
    uint32_t basepri = 0;
    bool primask = false;
    bool faultmask = false;
    bool npriv = false;
    bool spsel = false;

    uint32_t vtor = 0;
    uint32_t ccr = 0x201;
    uint32_t scr = 0;
    uint32_t cfsr = 0; // BusFault's byte exists once, in the Secure bank
    uint32_t mmfar = 0;
    uint32_t cpacr = 0;
    uint32_t fpccr = bit(fpccr::ASPEN);
    uint32_t fpcar = 0;
    uint32_t fpdscr = 0;
    Mpu mpu;
    SysTickTimer systick;
};

// The DWT's cycle counter, which both worlds share.
struct CycleCounter {
    uint32_t demcr = 0;
    uint32_t ctrl = 0;
    uint32_t count = 0;
    uint64_t counted_to = 0;

    void advance_to(uint64_t cycle) {
        if (has_bit(demcr, 24) && has_bit(ctrl, 0)) {
            count += static_cast<uint32_t>(cycle - counted_to);
        }
        counted_to = cycle;
    }
};

struct State {
    State(unsigned mpu_regions, unsigned sau_regions)
        : non_secure_bank(mpu_regions), secure_bank(mpu_regions), sau(sau_regions) {
        secure_bank.fpccr |= bit(fpccr::LSPEN) | bit(fpccr::SECURE);
    }

    Bank& bank(bool world) { return world ? secure_bank : non_secure_bank; }
    const Bank& bank(bool world) const { return world ? secure_bank : non_secure_bank; }
    Bank& bank() { return bank(secure); }
    const Bank& bank() const { return bank(secure); }

    bool handler_mode() const { return ipsr != 0; }
    bool privileged(bool world) const { return handler_mode() || !bank(world).npriv; }
    // 1 for the process stack.
    unsigned stack(bool world) const { return !handler_mode() && bank(world).spsel ? 1 : 0; }

    int execution_priority(bool with_primask = true) const {
        const int non_secure_ceiling = nvic.pris ? 0x80 : 0;
        int priority = nvic.active_priority();
        const auto boost = [&](bool active, int to) {
            priority = active ? std::min(priority, to) : priority;
        };
        boost(non_secure_bank.basepri != 0, nvic.group_priority(non_secure_bank.basepri, false));
        boost(secure_bank.basepri != 0, nvic.group_priority(secure_bank.basepri, true));
        boost(non_secure_bank.primask && with_primask, non_secure_ceiling);
        boost(secure_bank.primask && with_primask, 0);
        boost(non_secure_bank.faultmask, nvic.bfhfnmins ? -1 : non_secure_ceiling);
        boost(secure_bank.faultmask, nvic.bfhfnmins ? -3 : -1);
        return priority;
    }

    bool exception_due() const {
        return nvic.pending_priority() < nvic.active_priority() &&
               nvic.pending_priority() < execution_priority();
    }

    // Whether a world asks for a negative priority, which can switch off its MPU and stack limits.
    bool urgent(bool world) const {
        const Exception nmi{NMI, true};
        return bank(world).faultmask || (nvic.active_priority() < 0 &&
                                         (nvic.active[{HardFault, world}] ||
                                          (nvic.active[nmi] && nvic.targets_secure(nmi) == world)));
    }

    // Whether the FPU's registers have room on a stack, and are yet to be saved there.
    bool fp_state_deferred() const {
        return has_bit(bank(has_bit(secure_bank.fpccr, fpccr::SECURE)).fpccr, fpccr::LSPACT);
    }

    uint32_t stack_limit(bool world, unsigned which) const {
        const bool ignored = has_bit(bank(world).ccr, ccr::STKOFHFNMIGN) && urgent(world);
        return ignored ? 0 : bank(world).sp_limit[which];
    }

    bool secure = true;
    unsigned ipsr = 0;
    bool fpca = false;
    bool sfpa = false;
    Bank non_secure_bank;
    Bank secure_bank;
    Nvic nvic;
    Sau sau;
    CycleCounter dwt;

    uint32_t hfsr = 0;
    uint32_t dfsr = 0;
    uint32_t bfar = 0;
    uint32_t sfsr = 0;
    uint32_t sfar = 0;
    uint32_t nsacr = 0;
    bool sysresetreqs = false;
    Writer nsacr_writer;
    std::array<Writer, 32> itns_writers;
};

} // namespace twoworlds::m33
