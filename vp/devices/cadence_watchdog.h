#pragma once

#include "devices/peripheral.h"
#include "devices/prescaler.h"

namespace twoworlds {

// Cadence's system watchdog: a 24-bit count that stops at zero until it is restarted.
class CadenceWatchdog : public Peripheral {
  public:
    CadenceWatchdog(const sc_core::sc_module_name& name, Clock& clock);

    sc_core::sc_out<bool> irq{"irq"};                     // a pulse of 4 to 32 cycles
    sc_core::sc_out<bool> reset_request{"reset_request"}; // high until a restart or a reset

  private:
    bool running() const { return has_bit(mode_, 0) && count_ != 0; }
    uint32_t divisor() const { return 8U << (3 * field(control_, 1, 0)); }
    void restart();

    void catch_up() override;
    void update() override;
    void on_reset() override;

    Register mode_{this, "MODE", 0x0, 0x1C0};
    Register control_{this, "CONTROL", 0x4, 0x3FFC};
    Register restart_{this, "RESTART", 0x8, 0, 0xFFFF};
    Register status_{this, "STATUS", 0xC, 0, kReadOnly};
    const Clock& clock_;
    Prescaler prescaler_;
    uint32_t count_ = 0;
    uint64_t pulse_end_ = 0; // a cycle of the clock
    bool bitten_ = false;
};

} // namespace twoworlds
