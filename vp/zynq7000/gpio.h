#pragma once

#include <deque>

#include "devices/peripheral.h"

namespace twoworlds::zynq7000 {

// Banks 0 and 1 are the 54 MIO pins, whatever the SLCR routes there; 2 and 3 lead to the FPGA.
class Gpio : public Peripheral {
  public:
    static constexpr unsigned kBanks = 4;

    explicit Gpio(const sc_core::sc_module_name& name);

    // What the outside applies to a bank's pins; an enabled output overrides it.
    void drive(unsigned bank, uint32_t levels);
    uint32_t pins(unsigned bank) const { return banks_.at(bank).pins(); }

    sc_core::sc_out<bool> irq{"irq"};

  private:
    struct Bank {
        Bank(Gpio* owner, unsigned number, const std::string& suffix, uint32_t all);

        uint32_t pins() const { return merge(outside, data, direction & output_enable) & all; }
        void sample();

        uint32_t all;
        Register masked_low;
        Register masked_high;
        Register data;
        Register input;
        Register direction;
        Register output_enable;
        Register mask; // 1: no interrupt
        Register enable;
        Register disable;
        Register status;
        Register edge;
        Register polarity; // 1: high, or rising
        Register both_edges;
        uint32_t outside = 0;
        uint32_t seen = 0;
    };

    void catch_up() override;
    void update() override;
    void on_reset() override;

    std::deque<Bank> banks_;
};

} // namespace twoworlds::zynq7000
