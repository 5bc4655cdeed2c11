#pragma once

#include "devices/peripheral.h"

namespace twoworlds::zynq7000 {

// The on-chip memory's control registers. No parity error ever happens, so it has no interrupt.
class OcmController : public Peripheral {
  public:
    explicit OcmController(const sc_core::sc_module_name& name) : Peripheral(name) {}

  private:
    Register parity_control_{this, "OCM_PARITY_CTRL", 0x0, 0, 0x1F'FFFF};
    Register error_address_{this, "OCM_PARITY_ERRADDRESS", 0x4, 0, kReadOnly};
    Register irq_status_{this, "OCM_IRQ_STS", 0x8, 0, kReadOnly};
    Register control_{this, "OCM_CONTROL", 0xC, 0, 7};
};

} // namespace twoworlds::zynq7000
