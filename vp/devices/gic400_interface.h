#pragma once

#include <deque>

#include "devices/gic_state.h"
#include "devices/peripheral.h"

namespace twoworlds {

// What a GIC-400's physical and virtual CPU interfaces have in common: their registers, and the
// rules of priority. All CPUs use one address, where each finds its own. An Interrupt that is
// `secure` is in group 0.
class Gic400Interface : public Peripheral {
  public:
    sc_core::sc_vector<sc_core::sc_out<bool>> irq;
    sc_core::sc_vector<sc_core::sc_out<bool>> fiq;

  protected:
    using Interrupt = GicState::Interrupt;

    enum Control : uint8_t { EnableGrp0, EnableGrp1, AckCtl, FIQEn, CBPR, EOImodeS = 9, EOImodeNS };
    enum Groups : uint8_t { kGroup0 = 1, kGroup1, kBothGroups };
    static constexpr uint32_t kPriorityBits = 0xF8;
    static constexpr uint32_t kLowestPoint = 2;
    static constexpr unsigned kFirstSpecialId = 1020;

    struct Cpu {
        bool enables(const Interrupt& interrupt) const;
        // The bits of its priority that count for pre-emption.
        uint32_t group_bits(const Interrupt& interrupt) const;
        bool signals(const Interrupt& interrupt) const;
        uint32_t any_active() const { return active[0] | active[1]; }
        uint32_t running_priority() const;
        // The most urgent in those groups. False if none is active.
        bool drop_priority(Groups groups);
        void set_point(uint32_t value) { point = std::max(value, kLowestPoint); }
        void set_aliased_point(uint32_t value) {
            aliased_point = std::max(value, kLowestPoint + 1);
        }

        uint32_t control = 0;
        uint32_t mask = 0;
        uint32_t point = kLowestPoint;
        uint32_t aliased_point = kLowestPoint + 1;
        std::array<uint32_t, 2> active{}; // of each group, a bit for each priority
    };

    // The registers behave as for the Secure world, until a subclass says otherwise.
    Gic400Interface(const sc_core::sc_module_name& name, const std::string& prefix,
                    const GicConfig& config);

    virtual Interrupt most_urgent(unsigned cpu) const = 0;
    virtual void activate(const Interrupt& interrupt) = 0;
    virtual void end(unsigned id, Groups groups) = 0;
    virtual void deactivate(unsigned id) = 0;
    // Those that the requester handles through IAR, EOIR and HPPIR.
    virtual Groups own_groups() const;

    Cpu& cpu() { return cpus_[requester().master]; }
    const Cpu& cpu() const { return cpus_[requester().master]; }
    // Drives one CPU's IRQ and FIQ.
    void signal(unsigned n, const Interrupt& interrupt);
    Denial deny(uint32_t offset, bool write) const override;
    void on_reset() override { cpus_.assign(cpus_.size(), {}); }

    std::vector<Cpu> cpus_;
    Register control_;
    Register mask_;
    Register point_;
    Register running_;
    Register aliased_point_;
    Register active_;

  private:
    void declare_handling(const std::string& prefix, uint32_t base, uint32_t highest,
                          const std::function<Groups()>& groups);
    uint32_t announce(const Interrupt& interrupt, Groups groups) const;
    void acknowledge(Groups groups);

    std::deque<Register> others_;
};

} // namespace twoworlds
