#include "devices/a9_global_timer.h"

namespace twoworlds {

void A9GlobalTimer::Comparator::advance(uint64_t count, uint64_t ticks) {
    const uint64_t first = ticks_to_event(count);
    if (!compares() || ticks < first) {
        return;
    }
    event = true;
    if (has_bit(control, 3) && increment != 0) {
        // One that lags behind the count moves once on each tick.
        value += increment * (1 + std::min(ticks - first, (count + ticks - value) / increment));
    }
}

A9GlobalTimer::A9GlobalTimer(const sc_core::sc_module_name& name, Clock& clock, const Scu& scu)
    : Peripheral(name), irq("irq", scu.cpus()), scu_(scu), prescaler_(clock),
      comparators_(scu.cpus()) {
    constexpr uint32_t kBanked = 0xE;
    update_on(clock);
    declare_half(count_low_, comparator_low_, 0);
    declare_half(count_high_, comparator_high_, 32);
    control_.read = [this] { return control_.value | own().control; };
    control_.write = [this](uint32_t value) {
        control_.value = value & ~kBanked;
        own().control = value & kBanked;
    };
    status_.read = [this] { return bit_if(own().event, 0); };
    status_.write = [this](uint32_t clear) { own().event = own().event && clear == 0; };
    increment_.read = [this] { return own().increment; };
    increment_.write = [this](uint32_t value) { own().increment = value; };
}

void A9GlobalTimer::declare_half(Register& count, Register& comparator, unsigned shift) {
    const auto set = [shift](uint64_t& whole, uint64_t half) {
        whole = (whole & ~(uint64_t{~0U} << shift)) | half << shift;
    };
    count.read = [this, shift] { return static_cast<uint32_t>(count_ >> shift); };
    count.write = [this, set](uint32_t half) {
        if (!running()) {
            set(count_, half);
        }
    };
    comparator.read = [this, shift] { return static_cast<uint32_t>(own().value >> shift); };
    comparator.write = [this, set](uint32_t half) { set(own().value, half); };
}

Peripheral::Denial A9GlobalTimer::deny(uint32_t /*offset*/, bool /*write*/) const {
    return {scu_.refusal(Scu::Block::GlobalTimer, requester())};
}

void A9GlobalTimer::catch_up() {
    const uint64_t ticks = prescaler_.lap(running(), divisor());
    for (Comparator& comparator : comparators_) {
        comparator.advance(count_, ticks);
    }
    count_ += ticks;
}

void A9GlobalTimer::update() {
    for (unsigned cpu = 0; cpu < comparators_.size(); ++cpu) {
        const Comparator& comparator = comparators_[cpu];
        irq[cpu].write(comparator.event && comparator.interrupts());
        if (running() && comparator.compares() && comparator.interrupts() && !comparator.event) {
            update_at(prescaler_.time_after(comparator.ticks_to_event(count_), divisor()));
        }
    }
}

void A9GlobalTimer::on_reset() {
    count_ = 0;
    comparators_.assign(comparators_.size(), {});
}

} // namespace twoworlds
