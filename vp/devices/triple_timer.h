#pragma once

#include <array>

#include "devices/peripheral.h"
#include "devices/prescaler.h"

namespace twoworlds {

// Cadence's triple timer counter: three 16-bit counters. It has no pins, so there is no waveform,
// the event timers stand still, and so does a counter that selects the external clock.
class TripleTimer : public Peripheral {
  public:
    static constexpr unsigned kCounters = 3;

    TripleTimer(const sc_core::sc_module_name& name, Clock& clock);

    sc_core::sc_vector<sc_core::sc_out<bool>> irq{"irq", kCounters};

  private:
    class Counter {
      public:
        Counter(TripleTimer* owner, const Clock& clock, unsigned n);

        bool interrupting() const { return (status_ & enable_) != 0; }
        void catch_up();
        Tick next_interrupt() const;

      private:
        // The bits of the status register.
        enum Event : uint8_t { Interval, Match1, Match2, Match3, Overflow, kEvents };

        bool running() const { return !has_bit(control_, 0) && !has_bit(clock_control_, 5); }
        bool counts_intervals() const { return has_bit(control_, 1); }
        bool counts_down() const { return has_bit(control_, 2); }
        uint32_t top() const { return counts_intervals() ? interval_.value : 0xFFFF; }
        bool overshot() const { return !counts_down() && count_ > top(); }
        uint32_t divisor() const;
        uint64_t ticks_to_wrap() const;
        uint64_t ticks_to_value(uint32_t value) const;
        uint64_t ticks_to_event(unsigned event) const;

        Prescaler prescaler_;
        Register clock_control_;
        Register control_;
        Register count_;
        Register interval_;
        std::array<Register, 3> match_;
        Register status_;
        Register enable_;
        Register event_control_;
        Register event_count_;
    };

    void catch_up() override;
    void update() override;

    std::array<Counter, kCounters> counters_;
};

} // namespace twoworlds
