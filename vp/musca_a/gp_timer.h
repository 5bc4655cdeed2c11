#pragma once

#include "devices/peripheral.h"
#include "devices/stopwatch.h"

namespace twoworlds::musca_a {

// The general-purpose timer: an up-counter with two alarms. Its reset and clear bits are levels.
class GpTimer : public Peripheral {
  public:
    GpTimer(const sc_core::sc_module_name& name, const Clock& clock)
        : Peripheral(name), watch_(clock) {
        raw_.read = [this] { return raw_.value | bit_if(raw_.value != 0, 2); };
    }

    sc_core::sc_vector<sc_core::sc_out<bool>> alarm_irq{"alarm_irq", 2};
    sc_core::sc_out<bool> combined_irq{"combined_irq"};

  private:
    // From 1 to 2^32.
    uint64_t steps_to(unsigned alarm) const {
        return uint64_t{(alarm == 0 ? alarm0_ : alarm1_) - counter_ - 1} + 1;
    }

    void catch_up() override {
        const uint64_t steps = watch_.lap();
        if (reset_ != 0) {
            counter_.value = 1;
        } else {
            raw_.value |= bit_if(steps >= steps_to(0), 0) | bit_if(steps >= steps_to(1), 1);
            counter_.value += steps;
        }
        raw_.value &= ~clear_;
    }

    void update() override {
        const uint32_t masked = raw_.value & enable_;
        combined_irq.write(masked != 0);
        for (unsigned alarm = 0; alarm < 2; ++alarm) {
            alarm_irq[alarm].write(has_bit(masked, alarm));
            if (reset_ == 0 && has_bit(enable_ & ~(raw_.value | clear_), alarm)) {
                update_at(watch_.time_after(steps_to(alarm)));
            }
        }
    }

    Register reset_{this, "GPTRESET", 0x00, 0, 1};
    Register enable_{this, "GPTINTM", 0x04, 0, 3};
    Register clear_{this, "GPTINTC", 0x08, 0, 3};
    Register alarm0_{this, "GPTALARM0", 0x10};
    Register alarm1_{this, "GPTALARM1", 0x14};
    Register raw_{this, "GPTINTR", 0x18, 0, kReadOnly};
    Register counter_{this, "GPTCOUNTER", 0x1C, 1, kReadOnly};
    Stopwatch watch_;
};

} // namespace twoworlds::musca_a
