#pragma once

#include "devices/peripheral.h"

namespace twoworlds::juno {

// The SP810 system controller, which chooses the clock of each of the four SP804 counters.
class Sp810 : public Peripheral {
  public:
    explicit Sp810(const sc_core::sc_module_name& name) : Peripheral(name) {
        identify(0x10, 0x04, 0x18, 0);
    }

    std::array<Clock, 4> timer_clocks{slow(), slow(), slow(), slow()};

  private:
    static Clock slow() { return Clock(32'768); }

    void update() override {
        for (unsigned n = 0; n < timer_clocks.size(); ++n) {
            const bool fast = has_bit(control_, 15 + 2 * n);
            timer_clocks[n].set_period(kernel_time(), fast ? kMicrosecond : slow().period());
        }
    }

    Register control_{this, "SCCTRL", 0x00};
};

} // namespace twoworlds::juno
