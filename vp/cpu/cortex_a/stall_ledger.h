#pragma once

#include <vector>

#include "cpu/cortex_a/request.h"
#include "cpu/statistics.h"

namespace twoworlds::cortex_a {

enum class Cause : uint8_t {
    Mispredict,
    Exception,
    Barrier,
    Unaligned,
    Maintenance,
    InstructionTlb,
    DataTlb,
    Fetch,
    Load,
    Store,
    Uncached,
    Count,
};

// The cycles for which a core stood still, by cause and by what it waited for.
class StallLedger {
  public:
    void charge(Cause cause, uint64_t cycles) { totals_[static_cast<size_t>(cause)] += cycles; }
    void charge(Cause cause, uint64_t cycles, const Reply& awaited);

    uint64_t total(Cause cause) const { return totals_[static_cast<size_t>(cause)]; }
    void read(std::vector<uint64_t>& counters) const;
    std::vector<Stall> describe(const std::vector<uint64_t>& counters, unsigned core) const;

  private:
    using ByCause = std::array<uint64_t, static_cast<size_t>(Cause::Count)>;

    struct Account {
        const Slave* source;
        ByCause cycles{};
        std::array<uint64_t, kMaxMasters> contention{};
    };

    ByCause totals_{};
    ByCause accounted_{};
    std::vector<Account> accounts_;
};

} // namespace twoworlds::cortex_a
