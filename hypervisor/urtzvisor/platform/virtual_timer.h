// Each guest's own TTC1 (section 3.5).
//
// While the guest is away its time stands still. With RTZVisor's tickless timekeeping, the first
// counter instead comes back as if it had run on, and the guest is told how many ticks it missed.
#pragma once

#include "core/kernel.h"
#include "zynq.h"

namespace urtz {

class VirtualTimer {
  public:
    void reset();
    void save();
    void restore(const Partition& guest);

  private:
    struct Counter {
        uint32_t clock;
        uint32_t control;
        uint32_t value;
        uint32_t interval;
        uint32_t match[3];
        uint32_t status;
        uint32_t enable;
        uint32_t event_control;
    };

    void restore_counter(uint32_t n) const;
    void catch_up(const Partition& guest);

    Counter counters_[TTC_COUNTERS];
    uint64_t stopped_at_;
    uint64_t owed_; // kernel ticks that the first counter has yet to count
    uint32_t missed_;
};

} // namespace urtz
