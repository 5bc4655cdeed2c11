#include "devices/a9_private_timers.h"

namespace twoworlds {

void A9PrivateTimers::Counter::set(uint32_t value) {
    count.value = value;
    prescaler.restart();
}

void A9PrivateTimers::Counter::catch_up() {
    const uint64_t ticks = prescaler.lap(running(), divisor());
    if (count.advance(reloads() ? ticks : std::min<uint64_t>(ticks, count.value)) != 0) {
        (guards() ? bitten : event) = true;
    }
}

Tick A9PrivateTimers::Counter::next_output() const {
    const bool heard = guards() || (interrupts() && !event);
    return running() && heard ? prescaler.time_after(count.steps_to_zero(), divisor()) : kNever;
}

A9PrivateTimers::Bank::Bank(A9PrivateTimers* owner, const std::string& prefix, uint32_t base,
                            uint32_t modes)
    : owner(owner), load(owner, prefix + "LOAD", base),
      counter(owner, prefix + "COUNTER", base + 0x4),
      control(owner, prefix + "CONTROL", base + 0x8, 0, 0xFF00 | modes),
      status(owner, prefix + "STATUS", base + 0xC, 0, 1) {
    load.read = [this] { return own().count.reload; };
    load.write = [this](uint32_t value) {
        written().count.reload = value;
        own().set(value);
    };
    counter.read = [this] { return own().count.value; };
    counter.write = [this](uint32_t value) {
        if (!written().guards()) {
            own().set(value);
        }
    };
    control.read = [this] { return own().control; };
    control.write = [this](uint32_t value) {
        written().control = value | bit_if(own().guards(), 3);
    };
    status.read = [this] { return bit_if(own().event, 0); };
    status.write = [this](uint32_t clear) { written().event = own().event && clear == 0; };
}

// Nothing may be written between the two keys that disarm a watchdog.
A9PrivateTimers::Counter& A9PrivateTimers::Bank::written() {
    own().half_disarmed = false;
    return own();
}

A9PrivateTimers::A9PrivateTimers(const sc_core::sc_module_name& name, Clock& clock, const Scu& scu)
    : Peripheral(name), timer_irq("timer_irq", scu.cpus()),
      watchdog_irq("watchdog_irq", scu.cpus()), reset_request("reset_request", scu.cpus()),
      clock_(clock), scu_(scu) {
    A9PrivateTimers::on_reset();
    update_on(clock);
    reset_status_.read = [this] { return bit_if(watchdogs_.own().bitten, 0); };
    reset_status_.write = [this](uint32_t clear) {
        watchdogs_.written().bitten = watchdogs_.own().bitten && clear == 0;
    };
    disable_.write = [this](uint32_t key) { disarm(key); };
}

void A9PrivateTimers::disarm(uint32_t key) {
    Counter& watchdog = watchdogs_.own();
    if (watchdog.half_disarmed && key == 0x8765'4321) {
        watchdog.control &= ~bit(3);
    }
    watchdog.half_disarmed = key == 0x1234'5678;
}

Peripheral::Denial A9PrivateTimers::deny(uint32_t /*offset*/, bool /*write*/) const {
    return {scu_.refusal(Scu::Block::PrivateTimers, requester())};
}

void A9PrivateTimers::catch_up() {
    for (unsigned cpu = 0; cpu < scu_.cpus(); ++cpu) {
        timers_.counters[cpu].catch_up();
        watchdogs_.counters[cpu].catch_up();
    }
}

void A9PrivateTimers::update() {
    for (unsigned cpu = 0; cpu < scu_.cpus(); ++cpu) {
        const Counter& timer = timers_.counters[cpu];
        const Counter& watchdog = watchdogs_.counters[cpu];
        timer_irq[cpu].write(timer.event && timer.interrupts());
        watchdog_irq[cpu].write(watchdog.event && watchdog.interrupts());
        reset_request[cpu].write(watchdog.bitten && watchdog.guards() && watchdog.count.value == 0);
        update_at(std::min(timer.next_output(), watchdog.next_output()));
    }
}

void A9PrivateTimers::on_reset() {
    timers_.counters.assign(scu_.cpus(), Counter(clock_));
    watchdogs_.counters.assign(scu_.cpus(), Counter(clock_));
}

} // namespace twoworlds
