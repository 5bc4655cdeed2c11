#pragma once

#include "devices/gic400_interface.h"

namespace twoworlds {

// A GIC-400's virtual CPU interfaces (GICV), which signal what is in their list registers.
class Gic400VirtualInterface : public Gic400Interface {
  public:
    Gic400VirtualInterface(const sc_core::sc_module_name& name, GicState& state);

    sc_core::sc_vector<sc_core::sc_out<bool>> maintenance;

  private:
    friend class Gic400VirtualControl;

    static constexpr unsigned kListRegisters = 4;
    static constexpr uint32_t kControlBits = 0x21F;
    static constexpr uint32_t kPending = bit(28);
    static constexpr uint32_t kActive = bit(29);
    static constexpr uint32_t kState = kPending | kActive;
    static constexpr uint32_t kHardware = bit(31);

    struct List {
        // A bit for each entry that has this value under the mask.
        uint32_t matching(uint32_t mask, uint32_t value) const;
        // Those that have ended, and asked for a maintenance interrupt then.
        uint32_t ended() const { return matching(kHardware | kState | bit(19), bit(19)); }
        // The index of the most urgent that is pending, or kListRegisters.
        unsigned next() const;

        uint32_t control = 0; // GICH_HCR
        std::array<uint32_t, kListRegisters> entries{};
    };

    uint32_t maintenance_causes(unsigned n) const;
    void retire(unsigned id);

    Interrupt most_urgent(unsigned cpu) const override;
    void activate(const Interrupt& interrupt) override;
    void end(unsigned id, Groups groups) override;
    void deactivate(unsigned id) override;
    void update() override;
    void on_reset() override;

    GicState& state_;
    std::vector<List> lists_;
};

// The hypervisor's view of the same (GICH). Each CPU finds its own.
class Gic400VirtualControl : public Peripheral {
  public:
    Gic400VirtualControl(const sc_core::sc_module_name& name, Gic400VirtualInterface& guest);

  private:
    using Guest = Gic400VirtualInterface;

    Guest::List& list() { return guest_.lists_[requester().master]; }
    Guest::Cpu& cpu() { return guest_.cpus_[requester().master]; }
    void add(const std::string& name, uint32_t offset, const std::function<uint32_t()>& read,
             uint32_t writable = kReadOnly, const std::function<void(uint32_t)>& write = {});
    Denial deny(uint32_t offset, bool write) const override;

    Guest& guest_;
    std::deque<Register> registers_;
};

} // namespace twoworlds
