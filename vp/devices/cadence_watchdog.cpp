#include "devices/cadence_watchdog.h"

namespace twoworlds {

CadenceWatchdog::CadenceWatchdog(const sc_core::sc_module_name& name, Clock& clock)
    : Peripheral(name), clock_(clock), prescaler_(clock) {
    update_on(clock);
    restart();
    mode_.write = [this](uint32_t value) {
        if (field(value, 23, 12) == 0xABC) {
            mode_.value = value & 0x1F7;
        }
    };
    control_.write = [this](uint32_t value) {
        if (field(value, 25, 14) == 0x248) {
            control_.value = field(value, 13, 0);
        }
    };
    restart_.write = [this](uint32_t key) {
        if (key == 0x1999) {
            restart();
        }
    };
    status_.read = [this] { return bit_if(count_ == 0, 0); };
}

void CadenceWatchdog::restart() {
    count_ = field(control_, 13, 2) << 12 | 0xFFF;
    prescaler_.restart();
    bitten_ = false;
}

// An update falls on the expiry itself, so that is now.
void CadenceWatchdog::catch_up() {
    const uint64_t ticks = prescaler_.lap(running(), divisor());
    count_ -= std::min<uint64_t>(ticks, count_);
    if (ticks != 0 && count_ == 0) {
        bitten_ = has_bit(mode_, 1);
        if (has_bit(mode_, 2)) {
            pulse_end_ = clock_.cycles_at(kernel_time()) + (4U << field(mode_, 8, 7));
        }
    }
}

void CadenceWatchdog::update() {
    const bool pulsing = clock_.cycles_at(kernel_time()) < pulse_end_;
    irq.write(pulsing);
    reset_request.write(bitten_);
    if (pulsing) {
        update_at(clock_.time_of(pulse_end_));
    } else if (running()) {
        update_at(prescaler_.time_after(count_, divisor()));
    }
}

void CadenceWatchdog::on_reset() {
    restart();
    pulse_end_ = 0;
}

} // namespace twoworlds
