#pragma once

#include <deque>
#include <optional>

#include "devices/peripheral.h"
#include "devices/stopwatch.h"
#include "devices/uart.h"

namespace twoworlds {

// Cadence's UART. Characters take their time on the line, but are shown as soon as they are written
// to a running transmitter. An interrupt bit records an event, so once cleared it stays clear until
// the next. The line has no errors and no breaks, and the modem inputs are always asserted.
class CadenceUart : public Peripheral, public Uart {
  public:
    CadenceUart(const sc_core::sc_module_name& name, Clock& reference, std::string& output);

    void send(const std::string& input) override;
    // Enables it for 8N1, at the nearest rate that the reference clock now allows.
    void leave_as_fsbl(unsigned baud = 115'200);

    sc_core::sc_out<bool> irq{"irq"};

  private:
    enum class Channel : uint8_t { Normal, Echo, LocalLoop, RemoteLoop };

    static constexpr unsigned kFifoDepth = 64;
    static constexpr uint32_t kInterrupts = 0x1FFF;

    Channel channel() const { return static_cast<Channel>(field(mode_, 9, 8)); }
    unsigned data_bits() const { return has_bit(mode_, 2) ? 6 + field(mode_, 1, 1) : 8; }
    uint64_t bit_cycles() const;
    uint64_t character_cycles() const;
    bool transmitter_runs() const;
    bool receiver_runs() const;
    bool receiving() const;
    uint32_t receive_levels() const;
    uint32_t status() const;
    void control(uint32_t value);
    void queue(uint8_t character);
    void transmit(uint64_t cycle);
    void receive(uint8_t character, uint64_t cycle);
    void take_character();
    void restart_timeout(uint64_t cycle);
    void check_timeout(uint64_t cycle);
    void catch_up() override;
    void update() override;
    void on_reset() override;

    Register control_{this, "CR", 0x00, 0x128, 0x1FF};
    Register mode_{this, "MR", 0x04, 0, 0x3FF};
    Register enable_{this, "IER", 0x08, 0, kInterrupts};
    Register disable_{this, "IDR", 0x0C, 0, kInterrupts};
    Register mask_{this, "IMR", 0x10, 0, kReadOnly};
    Register events_{this, "ISR", 0x14, 0, kInterrupts};
    Register sample_divisor_{this, "BAUDGEN", 0x18, 0x28B, 0xFFFF};
    Register timeout_{this, "RXTOUT", 0x1C, 0, 0xFF};
    Register receive_trigger_{this, "RXWM", 0x20, 0x20, 0x3F};
    Register modem_control_{this, "MODEMCR", 0x24, 0, 0x23};
    Register modem_status_{this, "MODEMSR", 0x28, 0xB0, kReadOnly};
    Register status_{this, "SR", 0x2C, 0, kReadOnly};
    Register fifo_{this, "FIFO", 0x30, 0, 0xFF};
    Register bit_divisor_{this, "BAUDDIV", 0x34, 0xF, 0xFF};
    Register flow_delay_{this, "FLOWDEL", 0x38, 0, 0x3F};
    Register transmit_trigger_{this, "TXWM", 0x44, 0x20, 0x3F};

    const Clock& reference_;
    Stopwatch watch_;
    std::string& output_;
    uint64_t cycle_ = 0;
    std::deque<uint8_t> unsent_;
    size_t unshown_ = 0; // at the back of unsent_
    std::optional<uint8_t> on_line_;
    uint64_t sent_at_ = 0;
    std::deque<uint8_t> waiting_; // outside
    std::deque<uint8_t> received_;
    uint64_t arrives_at_ = 0;
    uint64_t times_out_at_ = 0; // zero once it has
};

} // namespace twoworlds
