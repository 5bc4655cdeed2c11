#include "platform/virtual_timer.h"

#include "core/memory.h"
#include "platform/clock.h"
#include "platform/options.h"

namespace urtz {
namespace {

constexpr uint32_t stopped = TTC_STOP | TTC_NO_WAVE;
constexpr uint32_t top = 0xFFFF;
constexpr uint32_t kernel_ticks_per_count = 3;

ttc& timer() { return *reinterpret_cast<ttc*>(virtual_timer_address); }

// It is shut while the guest is away, which may have left a dirty line over the registers.
void set_gate(bool open) { TZ_SYSTEM_APB = open ? TZ_SYSTEM_APB_ALL : 0U; }

// The count is read-only, but a counter that counts down restarts from its interval.
void load(uint32_t n, uint32_t value) {
    timer().interval[n] = value;
    timer().control[n] = stopped | TTC_INTERVAL_MODE | TTC_DOWN | TTC_RESTART;
}

void count_down_from(uint32_t n, uint32_t value, uint32_t mode) {
    load(n, value);
    timer().interval[n] = top;
    timer().control[n] = TTC_NO_WAVE | TTC_DOWN | mode;
    while (timer().value[n] == value) {
    }
    timer().control[n] = stopped;
}

// Nor can the status be written, so the counter is made to raise each event again.
void raise(uint32_t n, uint32_t status) {
    timer().clock[n] = 0;
    if ((status & TTC_INTERVAL_EVENT) != 0U) {
        count_down_from(n, 0, TTC_INTERVAL_MODE);
    }
    if ((status & TTC_OVERFLOW_EVENT) != 0U) {
        count_down_from(n, 0, 0);
    }
    if ((status & ~(TTC_INTERVAL_EVENT | TTC_OVERFLOW_EVENT)) != 0U) {
        for (uint32_t match = 0; match < 3U; ++match) {
            timer().match[match][n] = (status & TTC_MATCH_EVENT(match)) != 0U ? top - 1U : 0U;
        }
        count_down_from(n, top, TTC_MATCH_MODE);
    }
}

} // namespace

void VirtualTimer::reset() {
    *this = {};
    for (Counter& counter : counters_) {
        counter.control = stopped;
    }
}

void VirtualTimer::save() {
    if (options.timekeeping == Timekeeping::no_virtual_timer) {
        return;
    }
    set_gate(false);
    for (uint32_t n = 0; n < TTC_COUNTERS; ++n) {
        Counter& counter = counters_[n];
        counter.control = timer().control[n];
        timer().control[n] = counter.control | TTC_STOP;
        if (n == 0U) {
            stopped_at_ = clock::now();
        }
        counter.clock = timer().clock[n];
        counter.value = timer().value[n];
        counter.interval = timer().interval[n];
        for (uint32_t match = 0; match < 3U; ++match) {
            counter.match[match] = timer().match[match][n];
        }
        counter.status = timer().status[n];
        counter.enable = timer().enable[n];
        counter.event_control = timer().event_control[n];
    }
}

void VirtualTimer::restore(const Partition& guest) {
    if (options.timekeeping == Timekeeping::no_virtual_timer) {
        return;
    }
    for (uint32_t n = 1; n < TTC_COUNTERS; ++n) {
        restore_counter(n);
    }
    if (options.timekeeping == Timekeeping::tickless) {
        catch_up(guest);
    } else {
        restore_counter(0);
    }
    set_gate(true);
}

void VirtualTimer::restore_counter(uint32_t n) const {
    const Counter& counter = counters_[n];
    timer().enable[n] = counter.enable;
    if (counter.status != 0U) {
        raise(n, counter.status);
    }
    load(n, counter.value);
    timer().interval[n] = counter.interval;
    for (uint32_t match = 0; match < 3U; ++match) {
        timer().match[match][n] = counter.match[match];
    }
    timer().event_control[n] = counter.event_control;
    timer().clock[n] = counter.clock;
    timer().control[n] = counter.control;
}

void VirtualTimer::catch_up(const Partition& guest) {
    Counter& counter = counters_[0];
    if ((counter.control & (TTC_STOP | TTC_INTERVAL_MODE | TTC_DOWN)) != TTC_INTERVAL_MODE) {
        owed_ = 0;
        restore_counter(0);
        return;
    }
    const uint64_t now = clock::now();
    const uint32_t prescaler =
        (counter.clock & TTC_PRESCALE) != 0U ? 2U << (counter.clock >> 1U & 0xFU) : 1U;
    const uint32_t ticks_per_count = kernel_ticks_per_count * prescaler;
    owed_ += now - stopped_at_;
    const uint64_t count = counter.value + owed_ / ticks_per_count;
    owed_ %= ticks_per_count;
    counter.value = static_cast<uint32_t>(count % (counter.interval + 1U));
    const auto periods = static_cast<uint32_t>(count / (counter.interval + 1U));
    if (periods != 0U) {
        // The guest hears of one by the interrupt, unless that was already due.
        missed_ += (counter.status & TTC_INTERVAL_EVENT) != 0U ? periods : periods - 1U;
        counter.status |= TTC_INTERVAL_EVENT;
        memory::write({guest.id, guest.config->base + URTZ_MISSED_TICKS_OFFSET, sizeof missed_},
                      &missed_);
    }
    restore_counter(0);
    owed_ += clock::now() - now;
}

} // namespace urtz
