#pragma once

#include "base/clock.h"

namespace twoworlds {

// Tells a lazily counting device how many of its clock's cycles it has missed.
class Stopwatch {
  public:
    explicit Stopwatch(const Clock& clock) : clock_(&clock) {}

    uint64_t lap() {
        const uint64_t before = cycle_;
        cycle_ = std::max(before, clock_->cycles_at(kernel_time()));
        return cycle_ - before;
    }

    // Counted from the last lap.
    Tick time_after(uint64_t cycles) const { return clock_->time_of(cycle_ + cycles); }

  private:
    const Clock* clock_;
    uint64_t cycle_ = 0;
};

} // namespace twoworlds
