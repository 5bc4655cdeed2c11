#pragma once

#include "devices/gic_distributor.h"

namespace twoworlds {

// The CPU interfaces of a version 1 GIC. They share one address, where each CPU finds its own.
class GicCpuInterface : public Peripheral {
  public:
    GicCpuInterface(const sc_core::sc_module_name& name, GicDistributor& distributor);

    sc_core::sc_vector<sc_core::sc_out<bool>> irq;
    sc_core::sc_vector<sc_core::sc_out<bool>> fiq;

  private:
    using Interrupt = GicState::Interrupt;

    enum Control : uint8_t { EnableS, EnableNS, AckCtl, FIQEn, SBPR };

    struct Handler {
        unsigned id;
        uint32_t group_priority;
    };

    struct Cpu {
        bool enables(const Interrupt& interrupt) const;
        // The bits of its priority that count for pre-emption.
        uint32_t group_bits(const Interrupt& interrupt) const;
        bool signals(const Interrupt& interrupt) const;

        uint32_t control = 0;
        uint32_t mask = 0;
        uint32_t secure_point = 0;
        uint32_t non_secure_point = 0;
        // Innermost last. Each is more urgent than the one before, which bounds their number.
        std::vector<Handler> handlers;
    };

    Cpu& cpu() { return cpus_[requester().master]; }
    const Cpu& cpu() const { return cpus_[requester().master]; }
    uint32_t lowest_point(bool secure) const;
    uint32_t as_seen(uint32_t priority) const;
    bool may_handle(bool secure_interrupt) const;
    uint32_t announce(const Interrupt& interrupt) const;
    void write_control(uint32_t value);
    void write_point(bool secure, uint32_t value);
    void acknowledge();
    void end(unsigned id);

    Denial deny(uint32_t offset, bool write) const override;
    void update() override;
    void on_reset() override;

    GicState& state_;
    std::vector<Cpu> cpus_;
    Register control_{this, "ICCICR", 0x00, 0, 0x1F};
    std::vector<Writer> mask_writers_; // of each CPU
    Register mask_{this, "ICCPMR", 0x04, 0, 0xFF};
    Register point_{this, "ICCBPR", 0x08, 0, 7};
    Register acknowledge_{this, "ICCIAR", 0x0C, 0, kReadOnly};
    Register end_{this, "ICCEOIR", 0x10, 0, 0x3FF};
    Register running_{this, "ICCRPR", 0x14, 0, kReadOnly};
    Register highest_{this, "ICCHPIR", 0x18, 0, kReadOnly};
    Register aliased_point_{this, "ICCABPR", 0x1C, 0, 7};
    Register implementer_{this, "ICCIIDR", 0xFC, state_.config.cpu_interface_id, kReadOnly};
};

} // namespace twoworlds
