#pragma once

#include "devices/peripheral.h"
#include "juno/system_request.h"

namespace twoworlds::juno {

// The system registers in the board's FPGA.
class BoardRegisters : public Peripheral {
  public:
    BoardRegisters(const sc_core::sc_module_name& name, SystemControl system)
        : Peripheral(name), system_(std::move(system)) {
        switches_.read = [this] { return switch_levels_; };
        slow_count_.read = [] { return static_cast<uint32_t>(kernel_time() / (kSecond / 100)); };
        fast_count_.read = [] { return static_cast<uint32_t>(kernel_time() / 1000 * 3 / 125); };
        flags_.write = [this](uint32_t bits) { flags_.value |= bits; };
        clear_flags_.write = [this](uint32_t bits) { flags_.value &= ~bits; };
        nv_flags_.read = [this] { return kept_flags_; };
        nv_flags_.write = [this](uint32_t bits) { kept_flags_ |= bits; };
        clear_nv_flags_.write = [this](uint32_t bits) { kept_flags_ &= ~bits; };
        control_.write = [this](uint32_t value) { configure(value); };
    }

    void set_switches(uint8_t levels) { switch_levels_ = levels; }

  private:
    void configure(uint32_t command) {
        constexpr uint32_t kShutdown = 8;
        constexpr uint32_t kReboot = 9;
        control_.value = command & ~bit(31);
        if (!has_bit(command, 31)) {
            return;
        }
        const uint32_t function = field(command, 25, 20);
        const bool known = has_bit(command, 30) && (function == kShutdown || function == kReboot);
        status_.value = bit_if(!known, 1) | 1; // failed, complete
        if (known) {
            system_(function == kShutdown ? SystemRequest::Shutdown : SystemRequest::Reset);
        } else {
            report_unmodelled();
        }
    }

    SystemControl system_;
    uint32_t switch_levels_ = 0;
    uint32_t kept_flags_ = 0;                                   // through resets
    Register id_{this, "SYS_ID", 0x00, 0x1262'0000, kReadOnly}; // HBI-0262B, a Juno r0
    Register switches_{this, "SYS_SW", 0x04, 0, kReadOnly};
    Register leds_{this, "SYS_LED", 0x08, 0, 0xFF};
    Register slow_count_{this, "SYS_100HZ", 0x24, 0, kReadOnly};
    Register flags_{this, "SYS_FLAGS", 0x30};
    Register clear_flags_{this, "SYS_FLAGSCLR", 0x34};
    Register nv_flags_{this, "SYS_NVFLAGS", 0x38};
    Register clear_nv_flags_{this, "SYS_NVFLAGSCLR", 0x3C};
    Register fast_count_{this, "SYS_24MHZ", 0x5C, 0, kReadOnly};
    Register data_{this, "SYS_CFGDATA", 0xA0};
    Register control_{this, "SYS_CFGCTRL", 0xA4};
    Register status_{this, "SYS_CFGSTAT", 0xA8, 0, 3};
};

} // namespace twoworlds::juno
