#include "core/scheduler.h"

namespace urtz {

void Scheduler::start(const Config& config) {
    config_ = &config;
    tenants_[0] = nobody;
    for (PartitionId id = 0; id < config.partitions.size; ++id) {
        entries_[id] = {nobody, bit(id), config.time_slice, ++last_place_};
        ready_ |= bit(id);
        const uint8_t domain = config.partitions[id].domain;
        if (domain == 0U) {
            members_ |= bit(id);
        } else {
            tenants_[domain] = id;
        }
    }
    slice_holder_ = nobody;
    changed_ = true;
}

Scheduler::Decision Scheduler::decide(Ticks elapsed) {
    charge(elapsed);
    while (left_[active_] <= 0) {
        next_domain();
    }
    const Candidate own = candidate(tenants_[active_]);
    const Candidate rival = best_of_domain0();
    const bool stands_in = own.runner == nobody;
    const bool preempts = !stands_in && rival.priority > own.priority && left_[0] > 0;

    payer_ = preempts ? 0U : active_;
    slice_holder_ = stands_in || preempts ? rival.member : nobody;
    changed_ = false;
    if (slice_holder_ == nobody) {
        return {own.runner, payer_, left_[payer_]};
    }
    return {rival.runner, payer_, min(left_[payer_], entries_[slice_holder_].slice_left)};
}

void Scheduler::charge(Ticks elapsed) {
    left_[payer_] -= elapsed;
    if (slice_holder_ != nobody) {
        Entry& holder = entries_[slice_holder_];
        holder.slice_left -= elapsed;
        if (holder.slice_left <= 0) {
            holder.slice_left = config_->time_slice;
            holder.place = ++last_place_;
        }
    }
}

void Scheduler::next_domain() {
    if (active_ == 0U) {
        for (uint32_t domain = 0; domain < config_->budgets.size; ++domain) {
            left_[domain] += config_->budgets[domain];
        }
    }
    active_ = active_ + 1U < config_->budgets.size ? active_ + 1U : 0U;
    if (active_ != 0U) {
        visitors_ &= ~bit(tenants_[active_]);
    }
}

Scheduler::Candidate Scheduler::candidate(PartitionId member) const {
    PartitionId tail = member;
    while (tail != nobody && !is_ready(tail)) {
        tail = entries_[tail].donee;
    }
    if (tail == nobody) {
        return {nobody, nobody, -1};
    }
    int32_t priority = 0;
    for (PartitionId id = 0; id < config_->partitions.size; ++id) {
        if (has(entries_[id].chain, tail) && config_->partitions[id].priority > priority) {
            priority = config_->partitions[id].priority;
        }
    }
    return {member, tail, priority};
}

Scheduler::Candidate Scheduler::best_of_domain0() const {
    Candidate best = candidate(nobody);
    uint64_t best_place = 0;
    for (PartitionId id = 0; id < config_->partitions.size; ++id) {
        const Candidate next = candidate(has(members_ | visitors_, id) ? id : nobody);
        if (next.priority > best.priority ||
            (next.priority == best.priority && entries_[id].place < best_place)) {
            best = next;
            best_place = entries_[id].place;
        }
    }
    return best;
}

void Scheduler::block(PartitionId partition) {
    ready_ &= ~bit(partition);
    changed_ = true;
}

void Scheduler::wake(PartitionId partition) {
    const PartitionId donee = entries_[partition].donee;
    if (donee != nobody) {
        for (Entry& entry : entries_) {
            if (has(entry.chain, partition)) {
                entry.chain &= ~entries_[donee].chain;
            }
        }
        entries_[partition].donee = nobody;
    }
    ready_ |= bit(partition);
    changed_ = true;
}

bool Scheduler::would_deadlock(PartitionId donor, PartitionId donee) const {
    return (entries_[donor].chain & entries_[donee].chain) != 0U;
}

void Scheduler::donate(PartitionId donor, PartitionId donee) {
    for (Entry& entry : entries_) {
        if (has(entry.chain, donor)) {
            entry.chain |= entries_[donee].chain;
        }
    }
    entries_[donor].donee = donee;
    block(donor);
}

void Scheduler::visit_domain0(PartitionId partition) {
    visitors_ |= bit(partition);
    changed_ = true;
}

void Scheduler::leave_domain0(PartitionId partition) {
    changed_ = changed_ || has(visitors_, partition);
    visitors_ &= ~bit(partition);
}

} // namespace urtz
