#pragma once

#include <array>

#include "base/alarm.h"
#include "base/system_count.h"

namespace twoworlds::a53 {

// A core's four generic timers.
class Timers {
  public:
    enum Name : uint8_t { Secure, Physical, Virtual, Hypervisor, kCount };
    using Lines = sc_core::sc_vector<sc_core::sc_out<bool>>;

    Timers(SystemCount& count, Lines& lines) : count_(count), lines_(lines) {
        count.on_change([this] { request_update(); });
    }

    CountTimer& operator[](Name name) { return timers_[name]; }
    uint64_t count(Name name, Tick time) const {
        return count_.value_at(time) - (name == Virtual ? virtual_offset : 0);
    }

    // Whether a write has changed what the lines should do, so that the kernel must hear of it.
    bool outdated(Tick now) const { return plan_at(now) != plan_; }
    void request_update() { alarm_.set(kernel_time()); }
    void reset() { timers_ = {}; }

    // When a bit of the count next makes an event, as CNTKCTL_EL1 or CNTHCTL_EL2 asks.
    Tick next_event(Name name, uint64_t control, Tick now) const {
        if ((control & 4) == 0) {
            return kNever;
        }
        const uint64_t half = uint64_t{1} << (control >> 4 & 0xF);
        const uint64_t phase = (count(name, now) + ((control & 8) != 0 ? 0 : half)) % (2 * half);
        return count_.time_after(now, 2 * half - phase);
    }

    uint64_t virtual_offset = 0;
    uint32_t frequency = 0; // as firmware has stated it

  private:
    using Plan = std::pair<unsigned, Tick>; // the levels, and when the next one rises

    Plan plan_at(Tick now) const {
        Plan plan{0, kNever};
        for (const Name name : {Secure, Physical, Virtual, Hypervisor}) {
            const CountTimer& timer = timers_[name];
            if ((timer.control & CountTimer::ENABLE) == 0) {
                continue;
            }
            const uint64_t value = count(name, now);
            plan.first |= (timer.interrupts(value) ? 1U : 0U) << name;
            if (timer.awaits(value)) {
                plan.second = std::min(plan.second, count_.time_after(now, timer.compare - value));
            }
        }
        return plan;
    }

    void update() {
        plan_ = plan_at(kernel_time());
        for (unsigned name = 0; name < kCount; ++name) {
            lines_[name].write((plan_.first >> name & 1) != 0);
        }
        alarm_.set(plan_.second);
    }

    SystemCount& count_;
    Lines& lines_;
    std::array<CountTimer, kCount> timers_{};
    Plan plan_{0, kNever};
    Alarm alarm_{[this] { update(); }};
};

} // namespace twoworlds::a53
