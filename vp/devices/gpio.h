#pragma once

#include "devices/peripheral.h"

namespace twoworlds {

// Arm's CMSDK GPIO, with 16 pins.
class Gpio : public Peripheral {
  public:
    static constexpr unsigned kPins = 16;

    Gpio(const sc_core::sc_module_name& name, bool secure_only);

    // What the outside applies to the pins; an enabled output overrides it.
    void drive(uint32_t levels);
    uint32_t pins() const { return merge(outside_, dataout_, outen_.set) & kAllPins; }

    sc_core::sc_vector<sc_core::sc_out<bool>> pin_irq{"pin_irq", kPins};
    sc_core::sc_out<bool> combined_irq{"combined_irq"};

  private:
    static constexpr uint32_t kAllPins = 0xFFFF;

    // Both registers read the same bits, which `set` holds.
    struct SetClear {
        SetClear(Gpio* owner, const std::string& name, uint32_t offset);

        Register set;
        Register clear;
    };

    void update() override;

    Register data_{this, "DATA", 0x00, 0, kAllPins};
    Register dataout_{this, "DATAOUT", 0x04, 0, kAllPins};
    SetClear outen_{this, "OUTEN", 0x10};
    SetClear altfunc_{this, "ALTFUNC", 0x18};
    SetClear inten_{this, "INTEN", 0x20};
    SetClear inttype_{this, "INTTYPE", 0x28}; // 1: edge
    SetClear intpol_{this, "INTPOL", 0x30};   // 1: high, or rising
    Register intstatus_{this, "INTSTATUS", 0x38, 0, kAllPins};
    uint32_t outside_ = 0;
    uint32_t seen_ = 0;
};

} // namespace twoworlds
