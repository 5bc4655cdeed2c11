#pragma once

#include <cstdint>

namespace twoworlds {

// The heart of most timers: counts down to zero, and reloads on the step after.
// It is brought up to date only when someone looks.
struct DownCounter {
    uint32_t value = 0;
    uint32_t reload = 0;

    uint64_t steps_to_zero() const { return value != 0 ? value : uint64_t{reload} + 1; }

    // Returns how often it arrived at zero.
    uint64_t advance(uint64_t steps) {
        const uint64_t first = steps_to_zero();
        if (steps < first) {
            value = steps == 0 ? value : static_cast<uint32_t>(first - steps);
            return 0;
        }
        const uint64_t period = uint64_t{reload} + 1;
        const uint64_t past = (steps - first) % period;
        value = past == 0 ? 0 : static_cast<uint32_t>(period - past);
        return 1 + (steps - first) / period;
    }
};

} // namespace twoworlds
