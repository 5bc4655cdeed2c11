#pragma once

#include "devices/peripheral.h"

namespace twoworlds {

// The defaults are the Zynq-7000's.
struct ScuConfig {
    unsigned cpus = 2;                    // up to 4
    uint32_t data_cache_size = 32 * 1024; // each CPU's; shown as 16, 32 or 64 KiB
    uint32_t filter_start = 0x0010'0000;
    uint32_t filter_end = 0xFFE0'0000;
};

// The registers of the Cortex-A9 MPCore's snoop control unit. Masters 0 to cpus - 1 are its CPUs;
// no other master reaches it, or the timers that it guards.
class Scu : public Peripheral {
  public:
    // Each is the bit of SNSAC that opens it to CPU 0.
    enum class Block : uint8_t { Registers = 0, PrivateTimers = 4, GlobalTimer = 8 };

    explicit Scu(const sc_core::sc_module_name& name, const ScuConfig& config = {});

    unsigned cpus() const { return config_.cpus; }
    bool enabled() const { return has_bit(control_, 0); }
    // Whether the address filter is on, and sends this address to the second master port.
    bool filter_covers(uint32_t address) const {
        return has_bit(control_, 1) && address >= filter_start_ && address < filter_end_;
    }
    // Empty if `who` may use the block.
    Refusal refusal(Block block, const Sideband& who) const;

    // Asked for a CPU's ACTLR.SMP.
    std::function<bool(unsigned cpu)> smp = [](unsigned /*cpu*/) { return false; };
    // Called at once when enabled() or filter_covers() may answer differently, and at a reset.
    std::function<void()> on_change = [] {};

  private:
    uint32_t configuration() const;
    Denial deny(uint32_t offset, bool write) const override;
    void on_reset() override { on_change(); }

    ScuConfig config_;
    Register control_{this, "CONTROL", 0x00, 2, 0x7F};
    Register configuration_{this, "CONFIGURATION", 0x04, 0, kReadOnly};
    Register power_status_{this, "POWER_STATUS", 0x08, 0, 0x0303'0303};
    // Coherence looks at the caches' own tags, so there is no copy to invalidate.
    Register invalidate_{this, "INVALIDATE_ALL", 0x0C, 0, kReadOnly};
    Register filter_start_{this, "FILTER_START", 0x40, config_.filter_start, 0xFFF0'0000};
    Register filter_end_{this, "FILTER_END", 0x44, config_.filter_end, 0xFFF0'0000};
    Register sac_{this, "SAC", 0x50, 0xF, 0xF};
    Register snsac_{this, "SNSAC", 0x54, 0, 0xFFF};
};

} // namespace twoworlds
