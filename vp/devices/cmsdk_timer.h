#pragma once

#include "base/down_counter.h"
#include "devices/peripheral.h"
#include "devices/stopwatch.h"

namespace twoworlds {

// Arm's CMSDK APB timer. Its external input is tied low, so selecting it stops the count.
class CmsdkTimer : public Peripheral {
  public:
    CmsdkTimer(const sc_core::sc_module_name& name, Clock& clock)
        : Peripheral(name), watch_(clock) {
        identify(0x22, 0x1B);
        update_on(clock);
        value_.read = [this] { return counter_.value; };
        value_.write = [this](uint32_t value) { counter_.value = value; };
        reload_.read = [this] { return counter_.reload; };
        reload_.write = [this](uint32_t value) { counter_ = {value, value}; };
        intstatus_.write = [this](uint32_t value) { intstatus_.value &= ~value; };
    }

    sc_core::sc_out<bool> irq{"irq"};

  private:
    bool counting() const {
        return field(ctrl_, 2, 0) == 1 && (counter_.value | counter_.reload) != 0;
    }
    bool interrupts() const { return has_bit(ctrl_, 3); }

    void catch_up() override {
        const uint64_t steps = watch_.lap();
        if (counting() && counter_.advance(steps) != 0 && interrupts()) {
            intstatus_.value = 1;
        }
    }

    void update() override {
        irq.write(intstatus_ != 0);
        if (counting() && interrupts() && intstatus_ == 0) {
            update_at(watch_.time_after(counter_.steps_to_zero()));
        }
    }

    void on_reset() override { counter_ = {}; }

    Register ctrl_{this, "CTRL", 0x0, 0, 0xF};
    Register value_{this, "VALUE", 0x4};
    Register reload_{this, "RELOAD", 0x8};
    Register intstatus_{this, "INTSTATUS", 0xC, 0, 1};
    Stopwatch watch_;
    DownCounter counter_;
};

} // namespace twoworlds
