// The kernel's time, in ticks of the core's private timers.
#pragma once

#include "private_clock.h"

namespace urtz::clock {

// The counter wraps after 13 s, and the scheduler looks at it far more often.
inline uint64_t now() {
    static uint64_t last;
    last += private_clock_now() - static_cast<uint32_t>(last);
    return last;
}

} // namespace urtz::clock
