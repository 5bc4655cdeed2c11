#pragma once

#include <deque>

#include "devices/gic_state.h"
#include "devices/peripheral.h"

namespace twoworlds {

// The distributor of a version 1 or 2 GIC with the Security Extensions. Masters 0 to cpus - 1 are
// its CPUs; no other master reaches it. Every input is active high, and has to be bound.
class GicDistributor : public Peripheral {
  public:
    explicit GicDistributor(const sc_core::sc_module_name& name, const GicConfig& config = {});

    // Both take the interrupt's id: 16 to 31 for a PPI, and from 32 for an SPI.
    sc_core::sc_in<bool>& ppi(unsigned cpu, unsigned id) {
        return ppis.at(cpu * kPpisPerCpu + id - GicState::kFirstPpi);
    }
    sc_core::sc_in<bool>& spi(unsigned id) { return spis.at(id - GicState::kFirstSpi); }

    GicState& state() { return state_; }

    sc_core::sc_vector<sc_core::sc_in<bool>> ppis;
    sc_core::sc_vector<sc_core::sc_in<bool>> spis;
    sc_core::sc_in<bool> cfgsdisable{"cfgsdisable"};

  private:
    using Word = GicState::Word;
    static constexpr unsigned kPpisPerCpu = 16;

    // A run of registers with a field of `width` bits for each interrupt.
    struct Fields {
        const char* name;
        uint32_t offset;
        unsigned width;
        std::function<uint32_t(const Word&, unsigned id)> read;
        std::function<void(Word&, unsigned id, uint32_t value)> write;
    };
    // The interrupts that a writable register describes.
    struct Span {
        unsigned first;
        unsigned width;
    };

    // A register's name, which version 2 has changed.
    const char* named(const char* first, const char* second) const {
        return state_.config.version() == 1 ? first : second;
    }
    void declare_flags(unsigned n);
    void declare_fields();
    void declare_sgi_senders();
    void declare(const Fields& fields, unsigned ids);
    void declare(const Fields& fields) { declare(fields, state_.config.ids); }
    void follow(sc_core::sc_in<bool>& input, const std::function<void(bool)>& take);
    void write_control(uint32_t value);
    void send_sgi(uint32_t request);

    Word& word(unsigned n) { return state_.word(requester().master, n); }
    const Word& word(unsigned n) const { return state_.word(requester().master, n); }
    // Which interrupts of word n the requester may see, and which it may configure.
    uint32_t visible(unsigned n) const;
    uint32_t changeable(unsigned n) const;
    Refusal refusal_for(unsigned id, const Word& bits) const;
    // Those of the interrupts that may be changed. It refuses the others.
    uint32_t admit(unsigned n, uint32_t wanted);

    Denial deny(uint32_t offset, bool write) const override;
    void update() override { state_.changed(); }
    void on_reset() override { state_.reset(); }

    GicState state_;
    Register control_{this, named("ICDDCR", "GICD_CTLR"), 0x000, 0, 3};
    Register type_;
    Register implementer_;
    Register sgi_{this, named("ICDSGIR", "GICD_SGIR"), 0xF00};
    std::deque<Register> arrays_;
    std::map<uint32_t, Span> spans_;
};

} // namespace twoworlds
