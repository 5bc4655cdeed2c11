#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include "devices/peripheral.h"
#include "zynq7000/efuse.h"

namespace twoworlds::zynq7000 {

// The device configuration interface: the state of secure boot, and the DMA engine that feeds the
// FPGA's configuration port (PCAP). reset() is a system reset, which the locks outlast.
class Devcfg : public Peripheral {
  public:
    static constexpr unsigned kMaster = 3;

    Devcfg(const sc_core::sc_module_name& name, const Secrets& secrets, Clock& pcap_clock);

    // Sees memory and devices as every master but the CPUs does.
    tlm_utils::simple_initiator_socket<Devcfg> dma{"dma"};
    sc_core::sc_out<bool> irq{"irq"};
};

} // namespace twoworlds::zynq7000
