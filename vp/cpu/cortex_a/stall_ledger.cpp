#include "cpu/cortex_a/stall_ledger.h"

namespace twoworlds::cortex_a {

void StallLedger::charge(Cause cause, uint64_t cycles, const Reply& awaited) {
    charge(cause, cycles);
    if (awaited.source == nullptr) {
        return;
    }
    auto account = std::find_if(accounts_.begin(), accounts_.end(), [&](const Account& known) {
        return known.source == awaited.source;
    });
    if (account == accounts_.end()) {
        account = accounts_.insert(account, {awaited.source});
    }
    const uint64_t contended = std::min<uint64_t>(cycles, awaited.contention);
    account->contention[awaited.culprit] += contended;
    account->cycles[static_cast<size_t>(cause)] += cycles - contended;
    accounted_[static_cast<size_t>(cause)] += cycles;
}

void StallLedger::read(std::vector<uint64_t>& counters) const {
    counters.clear();
    for (size_t cause = 0; cause < totals_.size(); ++cause) {
        counters.push_back(totals_[cause] - accounted_[cause]);
    }
    for (const Account& account : accounts_) {
        counters.insert(counters.end(), account.cycles.begin(), account.cycles.end());
        counters.insert(counters.end(), account.contention.begin(), account.contention.end());
    }
}

std::vector<Stall> StallLedger::describe(const std::vector<uint64_t>& counters,
                                         unsigned core) const {
    static constexpr std::array kNames{
        "mispredicted branch", "exception",         "barrier",
        "unaligned access",    "cache maintenance", "instruction TLB miss",
        "data TLB miss",       "instruction miss",  "load miss",
        "full store buffer",   "uncached access"};
    std::vector<Stall> rows;
    auto next = counters.begin();
    const auto add = [&](const Slave* source, const char* cause, unsigned culprit) {
        if (const uint64_t cycles = next != counters.end() ? *next++ : 0) {
            rows.push_back({source != nullptr ? source->port->name : "core",
                            source != nullptr ? source->name : "core", cause, culprit, cycles});
        }
    };
    for (const char* cause : kNames) {
        add(nullptr, cause, core);
    }
    for (const Account& account : accounts_) {
        for (const char* cause : kNames) {
            add(account.source, cause, core);
        }
        for (unsigned culprit = 0; culprit < kMaxMasters; ++culprit) {
            add(account.source, "contention", culprit);
        }
    }
    return rows;
}

} // namespace twoworlds::cortex_a
