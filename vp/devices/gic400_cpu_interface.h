#pragma once

#include "devices/gic400_interface.h"

namespace twoworlds {

// A GIC-400's physical CPU interfaces (GICC). No legacy interrupt is wired to them, so the bypass
// bits are only stored.
class Gic400CpuInterface : public Gic400Interface {
  public:
    Gic400CpuInterface(const sc_core::sc_module_name& name, GicState& state);

    // For the power controller: an interrupt waits, even if the interface is disabled.
    sc_core::sc_vector<sc_core::sc_out<bool>> wake;

  private:
    void declare_non_secure_view();
    uint32_t as_seen(uint32_t priority) const;
    // Whether the interrupt exists, and is in one of those groups.
    bool is_in(unsigned id, Groups groups) const;

    Interrupt most_urgent(unsigned cpu) const override { return state_.most_urgent(cpu); }
    void activate(const Interrupt& interrupt) override;
    void end(unsigned id, Groups groups) override;
    void deactivate(unsigned id) override;
    Groups own_groups() const override;
    Denial deny(uint32_t offset, bool write) const override;
    void update() override;
    void on_reset() override;

    GicState& state_;
    std::vector<Writer> mask_writers_; // of each CPU
    Register non_secure_active_{this, "GICC_NSAPR0", 0xE0};
};

} // namespace twoworlds
