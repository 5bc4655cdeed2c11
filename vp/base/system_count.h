#pragma once

#include "base/clock.h"

namespace twoworlds {

// The count that all generic timers compare with. It stands still until it is enabled.
class SystemCount {
  public:
    explicit SystemCount(uint64_t hertz) : clock_(hertz) {}

    bool enabled() const { return enabled_; }

    uint64_t value_at(Tick time) const {
        return value_ + (enabled_ ? std::max(clock_.cycles_at(time), since_) - since_ : 0);
    }

    // When it will have gone on by this much.
    Tick time_after(Tick now, uint64_t counts) const {
        const uint64_t cycle = clock_.cycles_at(now);
        return enabled_ && counts <= ~cycle ? clock_.time_of(cycle + counts) : kNever;
    }

    void set(Tick now, uint64_t value, bool enabled) {
        value_ = value;
        since_ = clock_.cycles_at(now);
        enabled_ = enabled;
        for (const auto& listener : listeners_) {
            listener();
        }
    }

    void on_change(std::function<void()> listener) { listeners_.push_back(std::move(listener)); }

  private:
    Clock clock_;
    uint64_t value_ = 0;
    uint64_t since_ = 0;
    bool enabled_ = false;
    std::vector<std::function<void()>> listeners_;
};

// One generic timer, in a core or in a frame of memory-mapped registers.
struct CountTimer {
    enum Control : uint8_t { ENABLE = 1, IMASK = 2, ISTATUS = 4 };

    bool met(uint64_t count) const { return (control & ENABLE) != 0 && count >= compare; }
    bool interrupts(uint64_t count) const { return met(count) && (control & IMASK) == 0; }
    // Whether it will, with no further write.
    bool awaits(uint64_t count) const { return control == ENABLE && count < compare; }

    uint32_t read_control(uint64_t count) const { return control | (met(count) ? ISTATUS : 0); }
    void write_control(uint32_t value) { control = value & (ENABLE | IMASK); }
    uint32_t remaining(uint64_t count) const { return compare - count; }
    void set_remaining(uint64_t count, uint32_t value) {
        compare = count + static_cast<int32_t>(value);
    }

    uint32_t control = 0;
    uint64_t compare = 0;
};

} // namespace twoworlds
