#include "cpu/a9/pipeline/stall_ledger.h"

namespace twoworlds::a9 {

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

std::vector<Stall> StallLedger::stalls(unsigned core) const {
    static constexpr std::array kNames{
        "mispredicted branch", "exception",         "barrier",
        "unaligned access",    "cache maintenance", "instruction TLB miss",
        "data TLB miss",       "instruction miss",  "load miss",
        "full store buffer",   "uncached access"};
    std::vector<Stall> rows;
    const auto add = [&rows](Stall row) {
        if (row.cycles != 0) {
            rows.push_back(std::move(row));
        }
    };
    for (size_t cause = 0; cause < totals_.size(); ++cause) {
        add({"core", "core", kNames[cause], core, totals_[cause] - accounted_[cause]});
    }
    for (const auto& [source, cycles, contention] : accounts_) {
        for (size_t cause = 0; cause < cycles.size(); ++cause) {
            add({source->port->name, source->name, kNames[cause], core, cycles[cause]});
        }
        for (unsigned culprit = 0; culprit < kMaxMasters; ++culprit) {
            add({source->port->name, source->name, "contention", culprit, contention[culprit]});
        }
    }
    return rows;
}

} // namespace twoworlds::a9
