// Time domains, domain 0 and donation (section 3.7 of the paper).
//
// The domains take turns in the order 1, 2, ..., 0. Each but domain 0 has one partition. Every
// tick is charged to some domain, the kernel's and idle ticks too, and what a domain overruns
// comes off its next budget. So no partition can lengthen the cycle.
#pragma once

#include "core/config.h"

namespace urtz {

class Scheduler {
  public:
    struct Decision {
        PartitionId partition; // or nobody
        uint8_t payer;         // a domain
        Ticks ticks;           // until the next decision, at the latest
    };

    void start(const Config& config);

    // `elapsed` is the time since the last decision.
    Decision decide(Ticks elapsed);
    // For time that is left out of `elapsed`, because it was spent for another domain.
    void bill(uint8_t domain, Ticks ticks) { left_[domain] -= ticks; }
    bool wants_decision() const { return changed_; }

    void block(PartitionId partition);
    void wake(PartitionId partition);
    bool is_ready(PartitionId partition) const { return has(ready_, partition); }

    bool would_deadlock(PartitionId donor, PartitionId donee) const;
    // Blocks the donor. Until it is woken, its time and priority go to the end of the chain.
    void donate(PartitionId donor, PartitionId donee);
    PartitionId donee_of(PartitionId partition) const { return entries_[partition].donee; }

    // A visitor also competes in domain 0, until it leaves or its own domain's turn comes.
    void visit_domain0(PartitionId partition);
    void leave_domain0(PartitionId partition);

  private:
    struct Entry {
        PartitionId donee;
        PartitionSet chain; // itself, and all from there to the tail of its donation chain
        Ticks slice_left;
        uint64_t place; // among equals in domain 0, the lowest goes first
    };

    struct Candidate {
        PartitionId member; // whose turn it is
        PartitionId runner;
        int32_t priority; // -1 if there is nothing to run
    };

    void charge(Ticks elapsed);
    void next_domain();
    Candidate candidate(PartitionId member) const;
    Candidate best_of_domain0() const;

    const Config* config_{};
    Entry entries_[MAX_PARTITIONS]{};
    Ticks left_[MAX_PARTITIONS + 1]{};
    PartitionId tenants_[MAX_PARTITIONS + 1]{};
    PartitionSet ready_{};
    PartitionSet members_{};
    PartitionSet visitors_{};
    uint64_t last_place_{};
    uint8_t active_{};
    uint8_t payer_{};
    PartitionId slice_holder_{};
    bool changed_{};
};

} // namespace urtz
