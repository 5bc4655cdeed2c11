#pragma once

#include <array>
#include <functional>

#include "base/bits.h"

namespace twoworlds::a9 {

// The Cortex-A9's numbers for what it can count.
enum PmuEvent : uint8_t {
    SOFTWARE_INCREMENT = 0x00,
    FETCH_MISS,
    INSTRUCTION_TLB_MISS,
    DATA_MISS,
    DATA_ACCESS,
    DATA_TLB_MISS,
    LOAD,
    STORE,
    EXCEPTION = 0x09,
    EXCEPTION_RETURN,
    CONTEXT_ID_WRITE,
    PC_CHANGE,
    DIRECT_BRANCH,
    UNALIGNED = 0x0F,
    MISPREDICT,
    CYCLE,
    PREDICTABLE_BRANCH,
    COHERENT_MISS = 0x50,
    COHERENT_HIT,
    FETCH_STALL = 0x60,
    DATA_STALL,
    WALK_STALL,
    EXCLUSIVE_PASS,
    EXCLUSIVE_FAIL,
    DATA_EVICTION,
    INSTRUCTION = 0x68,
    RETURN = 0x6E,
    TRANSFER_INSTRUCTION = 0x72,
    VFP_INSTRUCTION,
    NEON_INSTRUCTION,
    WRITE_STALL = 0x81,
    INSTRUCTION_WALK_STALL,
    DATA_WALK_STALL,
    INSTRUCTION_TLB_STALL,
    DATA_TLB_STALL,
    BARRIER_STALL,
    CLOCKED_CYCLE = 0x8A,
    ISB = 0x90,
    DSB,
    DMB,
    INTERRUPT,
};

// Six event counters and the cycle counter. They are differences of the core's running totals.
class Pmu {
  public:
    using Totals = std::function<uint64_t(unsigned event)>;

    explicit Pmu(Totals totals) : totals_(std::move(totals)) { reset(); }

    // Registers are named by CRm and opc2, as two hexadecimal digits.
    bool allows(unsigned name, bool write, bool privileged) const;
    uint32_t read(unsigned name);
    void write(unsigned name, uint32_t value);
    void reset();

    // The core must then count what it otherwise has no need to, and ask for the interrupt.
    bool watching() const { return (running() & (~bit(kCycles) | interrupts_)) != 0; }
    bool interrupting();

  private:
    struct Counter {
        unsigned event = SOFTWARE_INCREMENT;
        uint32_t value = 0;
        uint64_t seen = 0;
    };

    static constexpr unsigned kEventCounters = 6, kCycles = 31;
    static constexpr uint32_t kAll = bit(kCycles) | (bit(kEventCounters) - 1);

    uint32_t running() const { return has_bit(control_, 0) ? enabled_ : 0; }
    void catch_up();
    void add(unsigned number, uint64_t events);

    Totals totals_;
    std::array<Counter, 32> counters_{};
    uint32_t control_ = 0, enabled_ = 0, overflowed_ = 0, interrupts_ = 0, selected_ = 0,
             for_user_ = 0;
};

} // namespace twoworlds::a9
