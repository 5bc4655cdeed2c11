#pragma once

#include <array>

#include "base/bits.h"

namespace twoworlds {

constexpr unsigned kAlways = 14;

// For the conditions below kAlways.
inline bool condition_holds(unsigned condition, uint32_t apsr) {
    const bool n = has_bit(apsr, 31);
    const bool z = has_bit(apsr, 30);
    const bool c = has_bit(apsr, 29);
    const bool v = has_bit(apsr, 28);
    const std::array<bool, 7> tests{z, c, n, v, c && !z, n == v, n == v && !z};
    return tests[condition / 2] != has_bit(condition, 0);
}

inline unsigned next_it_state(unsigned it_state) {
    return field(it_state, 2, 0) == 0 ? 0 : merge(it_state, it_state << 1, 0x1F);
}

} // namespace twoworlds
