#pragma once

#include "devices/stopwatch.h"

namespace twoworlds {

// A stopwatch behind a divider: it tells of ticks, each `divisor` cycles long.
class Prescaler {
  public:
    explicit Prescaler(const Clock& clock) : watch_(clock) {}

    // The divider rests at zero unless it is `running`.
    uint64_t lap(bool running, uint32_t divisor) {
        const uint64_t missed = watch_.lap();
        const uint64_t cycles = running ? phase(divisor) + missed : 0;
        phase_ = cycles % divisor;
        return cycles / divisor;
    }

    // Counted from the last lap.
    Tick time_after(uint64_t ticks, uint32_t divisor) const {
        return ticks < kNever / divisor ? watch_.time_after(ticks * divisor - phase(divisor))
                                        : kNever;
    }

    void restart() { phase_ = 0; }

  private:
    // The divisor may have shrunk since the last lap.
    uint64_t phase(uint32_t divisor) const { return std::min<uint64_t>(phase_, divisor - 1); }

    Stopwatch watch_;
    uint64_t phase_ = 0;
};

} // namespace twoworlds
