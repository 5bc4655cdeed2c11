#pragma once

#include <deque>

#include "bus/filter.h"
#include "devices/peripheral.h"

namespace twoworlds {

// Arm's TZC-400 address space controller. All masters come through its first filter unit, with one
// Non-secure ID. It leaves reset with its gates open, so that the Secure world reaches all memory.
class Tzc400 : public Peripheral, private Filter::Policy {
  public:
    // `base` is the address of the memory behind the filter.
    Tzc400(const sc_core::sc_module_name& name, uint32_t base, unsigned non_secure_id);

    Filter filter{"filter", *this};
    sc_core::sc_out<bool> irq{"irq"};

  private:
    static constexpr unsigned kRegions = 9;
    static constexpr unsigned kFilterUnits = 4;

    struct Region {
        Region(Peripheral* owner, unsigned n);

        uint64_t first() const { return uint64_t{base_high} << 32 | base_low; }
        uint64_t last() const { return uint64_t{top_high} << 32 | top_low; }
        bool enabled() const { return has_bit(attributes, 0) && first() <= last(); }

        Register base_low;
        Register base_high;
        Register top_low;
        Register top_high;
        Register attributes;
        Register id_access;
    };

    // The regions around an address, which are the same from `first` to `last`.
    struct Cover {
        uint32_t regions = 0;
        uint64_t first = 0;
        uint64_t last = ~0ULL;
    };

    Cover cover(uint64_t address) const;
    Filter::Verdict decide(uint64_t offset, bool secure, bool write) const;
    void record(uint64_t offset, const Sideband& sideband, bool write);

    Filter::Verdict judge(uint64_t offset, const Sideband& sideband) const override {
        return decide(offset, sideband.secure, false);
    }
    Filter::Verdict judge_write(uint64_t offset, const Sideband& sideband) const override {
        return decide(offset, sideband.secure, true);
    }
    void record_violation(uint64_t offset, const Sideband& sideband) override {
        record(offset, sideband, false);
    }
    void record_write_violation(uint64_t offset, const Sideband& sideband) override {
        record(offset, sideband, true);
    }
    void update() override { irq.write(has_bit(action_, 1) && has_bit(status_, 0)); }
    void on_reset() override { filter.invalidate(); }

    uint32_t base_;
    unsigned non_secure_id_;
    Register build_{this, "BUILD_CONFIG", 0x00, (kFilterUnits - 1) << 24 | 39 << 8 | (kRegions - 1),
                    kReadOnly};
    Register action_{this, "ACTION", 0x04, 0, 3};
    Register gates_{this, "GATE_KEEPER", 0x08, 0xF, 0xF};
    Register speculation_{this, "SPECULATION_CTRL", 0x0C, 0, 3};
    Register status_{this, "INT_STATUS", 0x10, 0, kReadOnly};
    Register clear_{this, "INT_CLEAR", 0x14, 0, 0xF};
    std::deque<Register> failures_; // four for each filter unit
    std::deque<Region> regions_;
};

} // namespace twoworlds
