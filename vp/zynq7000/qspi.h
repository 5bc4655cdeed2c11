#pragma once

#include <deque>

#include "bus/port.h"
#include "devices/peripheral.h"
#include "memory/spansion_flash.h"

namespace twoworlds::zynq7000 {

// The QSPI controller and its one flash. `socket` has the registers, with the FIFOs of I/O mode;
// `linear` is the read-only window, through which a loader's backdoor also writes.
class Qspi : public Peripheral {
  public:
    static constexpr uint32_t kFlashSize = SpansionFlash::kSize;
    static constexpr uint32_t kWindow = 0xFC00'0000;

    // `timing` is the window's. Its clock must be the QSPI reference clock; the controller keeps
    // its cycle counts in step with the divider and the read command.
    Qspi(const sc_core::sc_module_name& name, Slave& timing);

    tlm_utils::passthrough_target_socket<Qspi> linear{"linear"};
    sc_core::sc_out<bool> irq{"irq"};

  private:
    enum ConfigBit : uint8_t {
        NOT_SELECTED = 10,
        MANUAL_SELECT = 14,
        MANUAL_START = 15,
        START = 16,
    };
    enum StatusBit : uint8_t {
        RX_OVERFLOW = 0,
        TX_BELOW_THRESHOLD = 2,
        TX_FULL = 3,
        RX_AT_THRESHOLD = 4,
        RX_FULL = 5,
    };

    struct Entry {
        uint32_t data;
        unsigned bytes;
    };

    static constexpr size_t kFifoDepth = 63;

    bool enabled() const { return has_bit(enable_, 0); }
    bool mapped() const { return enabled() && has_bit(linear_config_, 31); }
    bool shifting() const;
    uint32_t status() const;
    unsigned byte_cycles(unsigned lanes) const { return (2U << field(config_, 5, 3)) * 8 / lanes; }
    uint64_t entry_done_at() const;
    void configure(uint32_t value);
    void transmit(uint32_t data, unsigned bytes);
    void shift_entry();
    void retime();
    void catch_up() override;
    void update() override;
    void on_reset() override;
    void linear_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
    unsigned linear_transport_dbg(tlm::tlm_generic_payload& payload);
    bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi);

    Register config_{this, "Config", 0x00, 0x8002'0000};
    Register status_{this, "Intr_status", 0x04};
    Register unmask_{this, "Intrpt_en", 0x08, 0, 0x7D};
    Register mask_{this, "Intrpt_dis", 0x0C, 0, 0x7D};
    Register unmasked_{this, "Intrpt_mask", 0x10, 0, kReadOnly};
    Register enable_{this, "En", 0x14, 0, 1};
    Register delay_{this, "Delay", 0x18};
    Register txd0_{this, "TXD0", 0x1C};
    Register rxd_{this, "Rx_data", 0x20, 0, kReadOnly};
    Register idle_count_{this, "Slave_Idle_count", 0x24, 0xFF, 0xFF};
    Register tx_threshold_{this, "TX_thres", 0x28, 1};
    Register rx_threshold_{this, "RX_thres", 0x2C, 1};
    Register write_protect_{this, "GPIO", 0x30, 1, 1};
    Register loopback_delay_{this, "LPBK_DLY_ADJ", 0x38, 0x2D};
    Register txd1_{this, "TXD1", 0x80};
    Register txd2_{this, "TXD2", 0x84};
    Register txd3_{this, "TXD3", 0x88};
    Register linear_config_{this, "LQSPI_CFG", 0xA0, 0x03A0'02EB};
    Register linear_status_{this, "LQSPI_STS", 0xA4, 0, kReadOnly};
    Register module_id_{this, "MOD_ID", 0xFC, 0x0109'0101, kReadOnly};

    SpansionFlash flash_;
    Slave& timing_;
    // Drivers take an empty FIFO to mean that all answers are in, so an entry stays until then.
    std::deque<Entry> tx_;
    std::deque<uint32_t> rx_;
    bool started_ = false;
    uint64_t entry_began_at_ = 0; // in cycles of the reference clock
};

} // namespace twoworlds::zynq7000
