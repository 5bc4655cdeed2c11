#include "cpu/a9/debug_unit.h"

#include <algorithm>

namespace twoworlds::a9 {

namespace {

enum DebugRegister : uint8_t {
    DIDR = 0,
    DSCR_INTERNAL = 1,
    DSCR = 34,
    BVR = 64,
    BCR = 80,
    WVR = 96,
    WCR = 112,
    PRSR = 197
};

constexpr uint32_t kDebugIdentity = 0x3513'7030;
constexpr unsigned kMonitorMode = 15;
constexpr unsigned kSecureUserDebug = 0;

} // namespace

void DebugUnit::reset() {
    breakpoints_ = {};
    watchpoints_ = {};
    write(DSCR, 0);
}

void DebugUnit::authorise(bool enabled, bool secure) {
    enabled_ = enabled;
    secure_enabled_ = secure;
}

uint32_t* DebugUnit::point_register(unsigned number) {
    const unsigned n = number % 16;
    const unsigned group = number - n;
    if ((group == BVR || group == BCR) && n < breakpoints_.size()) {
        return group == BVR ? &breakpoints_[n].value : &breakpoints_[n].control;
    }
    if ((group == WVR || group == WCR) && n < watchpoints_.size()) {
        return group == WVR ? &watchpoints_[n].value : &watchpoints_[n].control;
    }
    return nullptr;
}

uint32_t DebugUnit::read(unsigned number) const {
    if (const uint32_t* stored = const_cast<DebugUnit*>(this)->point_register(number)) {
        return *stored;
    }
    if (number == DSCR || number == DSCR_INTERNAL) {
        return status_;
    }
    return number == DIDR ? kDebugIdentity : bit_if(number == PRSR, 0);
}

void DebugUnit::write(unsigned number, uint32_t value) {
    if (uint32_t* stored = point_register(number)) {
        *stored = number / 16 % 2 == 0 ? value : value & ~0x1E00U; // four byte lanes, not eight
    } else if (number == DSCR) {
        status_ = value & (bit(kMonitorMode) | 0x3C);
    }
    const auto enabled = [](const Point& point) { return has_bit(point.control, 0); };
    armed_ = has_bit(status_, kMonitorMode) &&
             (std::any_of(breakpoints_.begin(), breakpoints_.end(), enabled) ||
              std::any_of(watchpoints_.begin(), watchpoints_.end(), enabled));
}

bool DebugUnit::applies(const Point& point, bool privileged, const State& state) const {
    const unsigned levels = field(point.control, 2, 1);
    const bool ordinary_mode =
        state.mode() == USER || state.mode() == SYSTEM || state.mode() == SUPERVISOR;
    const unsigned worlds = field(point.control, 15, 14);
    const bool allowed = !state.secure() || secure_enabled_ ||
                         (!state.privileged() && has_bit(state.unbanked(SDER), kSecureUserDebug));
    if (!allowed || !has_bit(point.control, 0) ||
        !(levels == 0 ? ordinary_mode : has_bit(levels, privileged ? 0 : 1)) ||
        worlds == (state.secure() ? 1U : 2U)) {
        return false;
    }
    if (!has_bit(point.control, 20)) {
        return true;
    }
    const unsigned link = field(point.control, 19, 16);
    return link < breakpoints_.size() && (breakpoints_[link].control & 0x70'0001) == 0x30'0001 &&
           breakpoints_[link].value == state.ruling()[CONTEXTIDR];
}

bool DebugUnit::breaks(uint32_t pc, const State& state) const {
    return std::any_of(breakpoints_.begin(), breakpoints_.end(), [&](const Point& point) {
        const bool here = (point.value ^ pc) < 4 && has_bit(point.control, 5 + pc % 4);
        // Catching everything in a privileged mode would catch the handler too.
        const bool unprivileged = !state.privileged();
        switch (field(point.control, 22, 20)) {
        case 0:
        case 1:
            return here && applies(point, !unprivileged, state);
        case 2:
            return unprivileged && point.value == state.ruling()[CONTEXTIDR] &&
                   applies(point, false, state);
        case 4:
        case 5:
            return !here && (unprivileged || field(point.control, 2, 1) == 0) &&
                   applies(point, !unprivileged, state);
        default:
            return false;
        }
    });
}

bool DebugUnit::watches(uint32_t address, unsigned size, bool write, bool privileged,
                        const State& state) const {
    return std::any_of(watchpoints_.begin(), watchpoints_.end(), [&](const Point& point) {
        const unsigned ignored = std::max(field(point.control, 28, 24), 2U);
        bool touched = false;
        for (uint32_t byte = address; byte != address + size; ++byte) {
            touched = touched || ((byte ^ point.value) >> ignored == 0 &&
                                  has_bit(point.control, 5 + byte % 4));
        }
        return touched && has_bit(point.control, write ? 4 : 3) &&
               applies(point, privileged, state);
    });
}

} // namespace twoworlds::a9
