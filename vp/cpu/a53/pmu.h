#pragma once

#include <functional>
#include <optional>

#include "cpu/a53/system_registers.h"

namespace twoworlds::a53 {

enum PmuEvent : uint8_t {
    SW_INCR = 0x00,
    L1I_CACHE_REFILL = 0x01,
    L1I_TLB_REFILL = 0x02,
    L1D_CACHE_REFILL = 0x03,
    L1D_CACHE = 0x04,
    L1D_TLB_REFILL = 0x05,
    INST_RETIRED = 0x08,
    EXC_TAKEN = 0x09,
    EXC_RETURN = 0x0A,
    CID_WRITE_RETIRED = 0x0B,
    BR_MIS_PRED = 0x10,
    CPU_CYCLES = 0x11,
    BR_PRED = 0x12,
    MEM_ACCESS = 0x13,
    L1I_CACHE = 0x14,
    L1D_CACHE_WB = 0x15,
    L2D_CACHE = 0x16,
    L2D_CACHE_REFILL = 0x17,
    L2D_CACHE_WB = 0x18,
};

// Six event counters and a cycle counter. The core keeps a total of each event anyway, so a counter
// is only brought up to date when it is looked at, or when what it may count changes.
class Pmu {
  public:
    static constexpr unsigned kCounters = 6;

    // What decides whether a counter counts, and whether software sees it.
    struct Situation {
        unsigned level = 3;
        bool secure = true;
        uint32_t mdcr_el2 = kCounters;
        bool secure_counting = false;
    };

    explicit Pmu(std::function<uint64_t(unsigned event)> total) : total_(std::move(total)) {}

    static bool has(const Key& key) {
        return key.op0 == 3 && ((key.crn == 9 && key.crm >= 12) || (key.crn == 14 && key.crm >= 8));
    }
    // Whether PMUSERENR_EL0 lets EL0 use the register.
    bool open_to_el0(const Key& key, bool write) const;
    // False if there is no such register.
    bool access(const Key& key, uint64_t& value, bool write);

    void reset();
    void move_to(const Situation& situation) {
        situation_ = situation;
        if (state_.enabled != 0) {
            settle();
        }
    }
    void settle();

    // These hold just after settle().
    bool interrupting() const;
    uint64_t cycles_without_interrupt() const;
    bool may_interrupt() const { return state_.interrupts != 0; }

  private:
    static constexpr unsigned kCycles = 31; // the cycle counter's bit in each mask

    struct Counter {
        uint64_t value = 0;
        uint32_t type = 0;
        uint64_t total = 0; // of its event, when it was last settled
    };

    struct State {
        std::array<Counter, 32> counters{};
        uint32_t control = 0, enabled = 0, overflowed = 0, interrupts = 0, selected = 0, user = 0;
        uint32_t counting = 0;
    };

    unsigned for_guests() const { return std::min(field(situation_.mdcr_el2, 4, 0), kCounters); }
    uint32_t visible() const;
    uint32_t running() const;
    bool counts(unsigned n) const;
    unsigned width(unsigned n) const;
    uint64_t total(unsigned n) const;
    void add(unsigned n, uint64_t amount);
    bool access_control(const Key& key, uint64_t& value, bool write);
    bool access_counter(unsigned n, bool type, uint64_t& value, bool write);
    void write_pmcr(uint32_t value);

    std::function<uint64_t(unsigned event)> total_;
    Situation situation_;
    State state_;
};

} // namespace twoworlds::a53
