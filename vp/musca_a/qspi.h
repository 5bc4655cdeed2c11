#pragma once

#include "bus/port.h"
#include "devices/peripheral.h"
#include "memory/serial_flash.h"

namespace twoworlds::musca_a {

// The Cadence QSPI controller and its flash. `socket` has the registers, with the command
// interface; `direct` is the read-only window through which code runs in place.
class Qspi : public Peripheral {
  public:
    // `timing` holds the costs for the reset configuration; they follow the lanes and the divider.
    Qspi(const sc_core::sc_module_name& name, uint32_t flash_size, uint32_t window, Slave& timing);

    tlm_utils::passthrough_target_socket<Qspi> direct{"direct"};

  private:
    bool mapped() const { return has_bit(cfg_, 0) && has_bit(cfg_, 7); }
    uint32_t flash_offset(uint64_t address) const;
    void run_command(uint32_t control);
    void reconfigure();
    void on_reset() override { reconfigure(); }
    void direct_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
    unsigned direct_transport_dbg(tlm::tlm_generic_payload& payload);
    bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi);

    Register cfg_{this, "CFG", 0x00, 0x8008'0081, 0x7FFF'FFFF};
    Register read_instruction_{this, "DEVREADINSTR", 0x04, 0x0802'20EB};
    Register write_instruction_{this, "DEVWRITEINSTR", 0x08, 0x02};
    Register delay_{this, "DEVDELAY", 0x0C};
    Register capture_{this, "READDATACAPTURE", 0x10, 1};
    Register device_size_{this, "DEVSIZE", 0x14, 0x0010'1002};
    Register remap_{this, "REMAPADDR", 0x24, 0, ~3U};
    Register command_{this, "FLASHCMDCTRL", 0x90};
    Register address_{this, "FLASHCMDADDR", 0x94};
    Register read_low_{this, "FLASHCMDRDATALOW", 0xA0, 0, kReadOnly};
    Register read_high_{this, "FLASHCMDRDATAUP", 0xA4, 0, kReadOnly};
    Register write_low_{this, "FLASHCMDWRDATALOW", 0xA8};
    Register write_high_{this, "FLASHCMDWRDATAUP", 0xAC};

    SerialFlash flash_;
    uint32_t window_;
    Slave& timing_;
    Slave reset_timing_;
};

} // namespace twoworlds::musca_a
