#include "devices/triple_timer.h"

namespace twoworlds {

namespace {

// The manual counts them from 1.
std::string of_ttc_counter(const char* name, unsigned n) {
    return name + ("_" + std::to_string(n + 1));
}

} // namespace

TripleTimer::Counter::Counter(TripleTimer* owner, const Clock& clock, unsigned n)
    : prescaler_(clock), clock_control_(owner, of_ttc_counter("CLOCK_CONTROL", n), 4 * n, 0, 0x7F),
      control_(owner, of_ttc_counter("COUNTER_CONTROL", n), 0x0C + 4 * n, 0x21, 0x7F),
      count_(owner, of_ttc_counter("COUNTER_VALUE", n), 0x18 + 4 * n, 0, kReadOnly),
      interval_(owner, of_ttc_counter("INTERVAL", n), 0x24 + 4 * n, 0, 0xFFFF),
      match_{{{owner, of_ttc_counter("MATCH_1", n), 0x30 + 4 * n, 0, 0xFFFF},
              {owner, of_ttc_counter("MATCH_2", n), 0x3C + 4 * n, 0, 0xFFFF},
              {owner, of_ttc_counter("MATCH_3", n), 0x48 + 4 * n, 0, 0xFFFF}}},
      status_(owner, of_ttc_counter("INTERRUPT", n), 0x54 + 4 * n, 0, kReadOnly),
      enable_(owner, of_ttc_counter("INTERRUPT_ENABLE", n), 0x60 + 4 * n, 0, 0x3F),
      event_control_(owner, of_ttc_counter("EVENT_CONTROL", n), 0x6C + 4 * n, 0, 7),
      event_count_(owner, of_ttc_counter("EVENT", n), 0x78 + 4 * n, 0, kReadOnly) {
    const auto needs_a_pin = [owner](Register& reg, unsigned selector) {
        reg.write = [owner, &reg, selector](uint32_t value) {
            reg.value = value;
            if (has_bit(value, selector)) {
                owner->report_unmodelled();
            }
        };
    };
    needs_a_pin(clock_control_, 5);
    needs_a_pin(event_control_, 0);
    control_.write = [this](uint32_t value) {
        constexpr unsigned kRestart = 4;
        control_.value = value & ~bit(kRestart);
        if (has_bit(value, kRestart)) {
            count_.value = counts_down() ? top() : 0;
            prescaler_.restart();
        }
    };
    status_.after_read = [this] { status_.value = 0; };
}

uint32_t TripleTimer::Counter::divisor() const {
    return has_bit(clock_control_, 0) ? 2U << field(clock_control_, 4, 1) : 1;
}

// A count that has already passed the interval has to overflow first.
uint64_t TripleTimer::Counter::ticks_to_wrap() const {
    return 1 + (counts_down() ? count_.value : (overshot() ? 0xFFFF : top()) - count_);
}

uint64_t TripleTimer::Counter::ticks_to_value(uint32_t value) const {
    const uint32_t ahead = counts_down() ? count_ - value : value - count_;
    if (ahead != 0 && ahead < ticks_to_wrap()) {
        return ahead;
    }
    return value > top() ? kNever : ticks_to_wrap() + (counts_down() ? top() - value : value);
}

uint64_t TripleTimer::Counter::ticks_to_event(unsigned event) const {
    switch (event) {
    case Interval:
        return counts_intervals() ? ticks_to_wrap() + (overshot() ? top() + 1 : 0) : kNever;
    case Overflow:
        return !counts_intervals() || overshot() ? ticks_to_wrap() : kNever;
    default:
        return has_bit(control_, 3) ? ticks_to_value(match_[event - Match1]) : kNever;
    }
}

void TripleTimer::Counter::catch_up() {
    const uint64_t ticks = prescaler_.lap(running(), divisor());
    if (ticks == 0) {
        return;
    }
    for (unsigned event = 0; event < kEvents; ++event) {
        status_.value |= bit_if(ticks >= ticks_to_event(event), event);
    }
    if (ticks < ticks_to_wrap()) {
        count_.value = counts_down() ? count_ - ticks : count_ + ticks;
    } else {
        const uint32_t past = (ticks - ticks_to_wrap()) % (top() + 1);
        count_.value = counts_down() ? top() - past : past;
    }
}

Tick TripleTimer::Counter::next_interrupt() const {
    uint64_t ticks = kNever;
    for (unsigned event = 0; event < kEvents; ++event) {
        if (has_bit(enable_, event)) {
            ticks = std::min(ticks, ticks_to_event(event));
        }
    }
    return running() && !interrupting() ? prescaler_.time_after(ticks, divisor()) : kNever;
}

TripleTimer::TripleTimer(const sc_core::sc_module_name& name, Clock& clock)
    : Peripheral(name), counters_{{{this, clock, 0}, {this, clock, 1}, {this, clock, 2}}} {
    update_on(clock);
}

void TripleTimer::catch_up() {
    for (Counter& counter : counters_) {
        counter.catch_up();
    }
}

void TripleTimer::update() {
    for (unsigned n = 0; n < kCounters; ++n) {
        irq[n].write(counters_[n].interrupting());
        update_at(counters_[n].next_interrupt());
    }
}

} // namespace twoworlds
