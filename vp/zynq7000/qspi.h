#pragma once

#include "bus/port.h"
#include "devices/peripheral.h"

namespace twoworlds::zynq7000 {

// The QSPI controller and its flash. `socket` has the registers, with the FIFOs of I/O mode;
// `linear` is the read-only window, through which a loader's backdoor also writes.
class Qspi : public Peripheral {
  public:
    static constexpr uint32_t kFlashSize = 16 << 20;
    static constexpr uint32_t kWindow = 0xFC00'0000;

    // `timing` is the window's. Its clock must be the QSPI reference clock; the controller keeps its
    // cycle counts in step with the divider and the read command.
    Qspi(const sc_core::sc_module_name& name, Slave& timing);

    tlm_utils::passthrough_target_socket<Qspi> linear{"linear"};
    sc_core::sc_out<bool> irq{"irq"};
};

} // namespace twoworlds::zynq7000
