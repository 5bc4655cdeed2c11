#pragma once

#include <deque>

#include "devices/peripheral.h"

namespace twoworlds::zynq7000 {

// The DDR controller's registers, without its training results and error logs. They steer nothing:
// the memory works from power-on, with the timing of the board file, and has no ECC.
class DdrController : public Peripheral {
  public:
    explicit DdrController(const sc_core::sc_module_name& name);

    void leave_as_fsbl() { control_.value = 0x81; }

  private:
    Register control_{this, "ddrc_ctrl", 0x00, 0x200, 0x1'FFFF};
    Register mode_{this, "mode_sts_reg", 0x54, 0, kReadOnly};
    Register control1_{this, "ctrl_reg1", 0x60, 0x3E, 0x1FFF};
    std::deque<Register> storage_;
};

} // namespace twoworlds::zynq7000
