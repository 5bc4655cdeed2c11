#pragma once

#include "base/down_counter.h"
#include "devices/peripheral.h"
#include "devices/stopwatch.h"

namespace twoworlds {

// Arm's CMSDK dual timer, or the SP804 before it: two counters, one interrupt.
class DualTimer : public Peripheral {
  public:
    DualTimer(const sc_core::sc_module_name& name, Clock& clock) : DualTimer(name, clock, clock) {}
    DualTimer(const sc_core::sc_module_name& name, Clock& first, Clock& second);

    sc_core::sc_out<bool> irq{"irq"};

  private:
    struct Half {
        Half(Peripheral* owner, const std::string& prefix, uint32_t base, const Clock& clock);

        bool counting() const { return has_bit(control, 7) && !expired; }
        bool one_shot() const { return has_bit(control, 0); }
        bool interrupting() const { return ris != 0 && has_bit(control, 5); }
        unsigned prescale_shift() const { return std::min(4 * field(control, 3, 2), 8U); }
        uint32_t width_mask() const { return has_bit(control, 1) ? ~0U : 0xFFFF; }
        void advance(uint64_t cycles);

        Register load;
        Register value;
        Register control;
        Register intclr;
        Register ris;
        Register mis;
        Register bgload;
        Stopwatch watch;
        DownCounter counter{~0U, 0};
        uint64_t prescaler = 0;
        bool expired = false; // a one-shot count has ended
    };

    void catch_up() override;
    void update() override;
    void on_reset() override;

    std::array<Half, 2> halves_;
};

} // namespace twoworlds
