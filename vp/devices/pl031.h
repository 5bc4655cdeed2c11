#pragma once

#include "devices/peripheral.h"
#include "devices/stopwatch.h"

namespace twoworlds {

// Arm's PL031 real-time clock. It counts seconds from zero at power-on, and through resets.
class Pl031 : public Peripheral {
  public:
    explicit Pl031(const sc_core::sc_module_name& name) : Peripheral(name) {
        identify(0x31, 0x14, 0x10, 0);
        data_.read = [this] { return seconds_; };
        load_.write = [this](uint32_t value) { load_.value = seconds_ = value; };
        mis_.read = [this] { return ris_ & imsc_; };
        icr_.write = [this](uint32_t bits) { ris_.value &= ~bits; };
    }

    sc_core::sc_out<bool> irq{"irq"};

  private:
    uint64_t seconds_to_match() const { return uint64_t{match_ - seconds_ - 1} + 1; }

    void catch_up() override {
        const uint64_t passed = watch_.lap();
        ris_.value |= bit_if(passed >= seconds_to_match(), 0);
        seconds_ += passed;
    }

    void update() override {
        irq.write(mis_.peek() != 0);
        if (imsc_ != 0 && ris_ == 0) {
            update_at(watch_.time_after(seconds_to_match()));
        }
    }

    Register data_{this, "DR", 0x00, 0, kReadOnly};
    Register match_{this, "MR", 0x04};
    Register load_{this, "LR", 0x08};
    Register control_{this, "CR", 0x0C, 1, kReadOnly}; // once started, it cannot be stopped
    Register imsc_{this, "IMSC", 0x10, 0, 1};
    Register ris_{this, "RIS", 0x14, 0, kReadOnly};
    Register mis_{this, "MIS", 0x18, 0, kReadOnly};
    Register icr_{this, "ICR", 0x1C, 0, 1};
    Clock clock_{1};
    Stopwatch watch_{clock_};
    uint32_t seconds_ = 0;
};

} // namespace twoworlds
