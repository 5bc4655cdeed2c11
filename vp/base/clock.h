#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <systemc>
#include <vector>

namespace twoworlds {

// Picoseconds: SystemC's default resolution, as a plain integer for the hot paths.
using Tick = uint64_t;
constexpr Tick kMicrosecond = 1'000'000;
constexpr Tick kSecond = 1'000'000 * kMicrosecond;
constexpr Tick kNever = ~Tick{0} / 2; // leaves room to add to it

inline Tick kernel_time() { return sc_core::sc_time_stamp().value(); }

inline sc_core::sc_time to_sc_time(Tick ticks) { return sc_core::sc_time::from_value(ticks); }

// A clock as arithmetic: nothing happens at its edges, users ask when they fall.
class Clock {
  public:
    explicit Clock(uint64_t hertz) : period_((kSecond + hertz / 2) / hertz) {}

    Tick period() const { return period_; }

    uint64_t cycles_at(Tick time) const {
        return cycles_at_origin_ + (std::max(time, origin_) - origin_) / period_;
    }

    Tick time_of(uint64_t cycle) const {
        const uint64_t ahead = std::max(cycle, cycles_at_origin_) - cycles_at_origin_;
        const __uint128_t time = origin_ + __uint128_t{ahead} * period_;
        return time < kNever ? static_cast<Tick>(time) : kNever;
    }

    Tick edge_from(Tick time) const { return time_of(cycles_at(time + period_ - 1)); }

    // The cycle count carries on from `now` at the new rate.
    void set_period(Tick now, Tick period) {
        if (period == period_) {
            return;
        }
        cycles_at_origin_ = cycles_at(now);
        origin_ = now;
        period_ = period;
        for (const auto& listener : listeners_) {
            listener();
        }
    }

    void on_change(std::function<void()> listener) { listeners_.push_back(std::move(listener)); }

  private:
    Tick period_;
    Tick origin_ = 0;
    uint64_t cycles_at_origin_ = 0;
    std::vector<std::function<void()>> listeners_;
};

} // namespace twoworlds
