#pragma once

#include <deque>

#include "devices/peripheral.h"
#include "devices/stopwatch.h"
#include "devices/uart.h"

namespace twoworlds {

// Arm's PL011 UART. Characters take their time on the line, but are shown as soon as they are
// written. Until a baud rate is set they take none, so the simplest programs need no set-up.
class Pl011 : public Peripheral, public Uart {
  public:
    enum Line : uint8_t { RX, TX, RX_TIMEOUT, MODEM, ERROR, COMBINED, LINES };

    Pl011(const sc_core::sc_module_name& name, Clock& clock, unsigned fifo_depth,
          std::string& output);

    void send(const std::string& input) override;

    sc_core::sc_vector<sc_core::sc_out<bool>> irq{"irq", LINES};

  private:
    unsigned depth() const { return has_bit(lcr_h_, 4) ? fifo_depth_ : 1; }
    unsigned trigger_level(unsigned select) const;
    uint64_t bit_cycles() const { return (64 * ibrd_ + fbrd_) / 4; }
    uint64_t character_cycles() const;
    bool looped_back() const { return has_bit(cr_, 7); }
    bool receiving() const;
    uint32_t flags() const;
    void transmit(uint8_t character);
    void receive(uint8_t character);
    void take_character();
    void catch_up() override;
    void update() override;
    void on_reset() override;

    Register dr_{this, "DR", 0x00, 0, 0xFF};
    Register rsr_{this, "RSR", 0x04, 0, 0xFF};
    Register fr_{this, "FR", 0x18, 0, kReadOnly};
    Register ilpr_{this, "ILPR", 0x20, 0, 0xFF};
    Register ibrd_{this, "IBRD", 0x24, 0, 0xFFFF};
    Register fbrd_{this, "FBRD", 0x28, 0, 0x3F};
    Register lcr_h_{this, "LCR_H", 0x2C, 0, 0xFF};
    Register cr_{this, "CR", 0x30, 0x300, 0xFF87};
    Register ifls_{this, "IFLS", 0x34, 0x12, 0x3F};
    Register imsc_{this, "IMSC", 0x38, 0, 0x7FF};
    Register ris_{this, "RIS", 0x3C, 0, kReadOnly};
    Register mis_{this, "MIS", 0x40, 0, kReadOnly};
    Register icr_{this, "ICR", 0x44, 0, 0x7FF};
    Register dmacr_{this, "DMACR", 0x48, 0, 7};

    Stopwatch watch_;
    unsigned fifo_depth_;
    std::string& output_;
    uint64_t cycle_ = 0;
    std::deque<uint8_t> unsent_; // in the FIFO, and one on the line
    uint64_t sent_at_ = 0;
    std::deque<uint8_t> waiting_; // outside
    std::deque<uint8_t> received_;
    uint64_t arrives_at_ = 0;
    uint64_t times_out_at_ = 0; // zero once it has
};

} // namespace twoworlds
