#pragma once

#include "devices/prescaler.h"
#include "devices/scu.h"

namespace twoworlds {

// The Cortex-A9 MPCore's global timer: one 64-bit count, and a comparator for each CPU.
class A9GlobalTimer : public Peripheral {
  public:
    A9GlobalTimer(const sc_core::sc_module_name& name, Clock& clock, const Scu& scu);

    sc_core::sc_vector<sc_core::sc_out<bool>> irq; // one for each CPU

  private:
    struct Comparator {
        bool compares() const { return has_bit(control, 1); }
        bool interrupts() const { return has_bit(control, 2); }
        // It fires on every tick that leaves the count at or above its value.
        uint64_t ticks_to_event(uint64_t count) const { return value > count ? value - count : 1; }
        void advance(uint64_t count, uint64_t ticks);

        uint32_t control = 0;
        uint64_t value = 0;
        uint32_t increment = 0;
        bool event = false;
    };

    Comparator& own() { return comparators_[requester().master]; }
    bool running() const { return has_bit(control_, 0); }
    uint32_t divisor() const { return field(control_, 15, 8) + 1; }
    void declare_half(Register& count, Register& comparator, unsigned shift);

    Denial deny(uint32_t offset, bool write) const override;
    void catch_up() override;
    void update() override;
    void on_reset() override;

    Register count_low_{this, "COUNTER_LOW", 0x00};
    Register count_high_{this, "COUNTER_HIGH", 0x04};
    Register control_{this, "CONTROL", 0x08, 0, 0xFF0F}; // holds the bits that the CPUs share
    Register status_{this, "STATUS", 0x0C, 0, 1};
    Register comparator_low_{this, "COMPARATOR_LOW", 0x10};
    Register comparator_high_{this, "COMPARATOR_HIGH", 0x14};
    Register increment_{this, "AUTO_INCREMENT", 0x18};
    const Scu& scu_;
    Prescaler prescaler_;
    uint64_t count_ = 0;
    std::vector<Comparator> comparators_;
};

} // namespace twoworlds
