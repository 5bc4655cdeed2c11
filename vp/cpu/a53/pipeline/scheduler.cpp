#include "cpu/a53/pipeline/scheduler.h"

namespace twoworlds::a53 {

int Scheduler::Timeline::place(const Demands& demands) {
    const RegisterSet results = demands.writes | demands.updates;
    const bool pairs = open && (demands.units & (units | ALONE)) == 0 && (results & written) == 0;
    int issue = pairs ? last : free;
    for_each_bit(demands.reads, [&](unsigned n) { issue = std::max(issue, ready[n]); });
    for_each_bit(demands.reads_late,
                 [&](unsigned n) { issue = std::max(issue, ready[n] - kLateRead); });
    issue = demands.reads_flags ? std::max(issue, flags_ready) : issue;

    const int occupancy = static_cast<int>(demands.occupancy);
    const int latency = static_cast<int>(std::max(demands.latency, 1U));
    open = issue != last && occupancy == 1 && (demands.units & ALONE) == 0;
    last = issue;
    free = issue + occupancy;
    units = demands.units;
    written = results;
    for_each_bit(demands.updates, [&](unsigned n) { ready[n] = issue + 1; });
    for_each_bit(demands.writes, [&](unsigned n) { ready[n] = issue + latency; });
    flags_ready = demands.writes_flags ? issue + latency - 1 : flags_ready; // they are forwarded
    return issue;
}

void Scheduler::append(Block& block, Instruction& instruction, const Demands& demands) {
    if (block.count == 0) {
        timelines_ = {};
        timelines_[1].open = true;
        timelines_[1].ready.fill(-1);
        timelines_[1].flags_ready = -1;
        written_ = 0;
        stack_moved_oddly_ = false;
        block.first = &instruction;
    }
    instruction.index = block.count;
    block.words[block.count++] = instruction.word;
    block.last = &instruction;
    block.branch = demands.branch;
    block.end = instruction.pc + 4;
    block.concerns |= instruction.uses_float ? USES_FLOAT : 0;
    block.concerns |=
        instruction.uses_stack ? STACK_BITS | (stack_moved_oddly_ ? UNSURE_STACK : 0) : 0;
    stack_moved_oddly_ =
        stack_moved_oddly_ ||
        (is_set(demands.writes | demands.updates, 31) && !demands.keeps_stack_aligned) ||
        instruction.operation == Operation::ChangeState ||
        instruction.operation == Operation::WriteRegister;
    if (!timed_) {
        instruction.issue.fill(instruction.index);
        block.length.fill(block.count);
        return;
    }
    for (unsigned n = 0; n < timelines_.size(); ++n) {
        instruction.issue[n] = timelines_[n].place(demands);
        block.length[n] = timelines_[n].free;
        block.ends_unpaired[n] = timelines_[n].open;
    }
    summarise(block, demands, instruction.issue[0]);
}

// What the blocks before and after it need to know.
void Scheduler::summarise(Block& block, const Demands& demands, int issue) {
    const RegisterSet results = demands.writes | demands.updates;
    if (block.count == 1) {
        block.head = {demands.reads | results, demands.units};
    }
    block.tail = {results, static_cast<uint8_t>(demands.units | ALONE)};
    const RegisterSet inputs = (demands.reads | demands.reads_late) & ~written_ & ~block.needed;
    for_each_bit(inputs, [&](unsigned n) {
        block.needed_at[n] = std::min(issue + (is_set(demands.reads, n) ? 0 : kLateRead), 255);
    });
    block.needed |= inputs;
    written_ |= results;

    const Timeline& timeline = timelines_[0];
    for_each_bit(std::exchange(block.pending, 0) | results, [&](unsigned n) {
        block.ready_after_end[n] = std::clamp(timeline.ready[n] - timeline.free, 0, 255);
        block.pending |= block.ready_after_end[n] != 0 ? 1ULL << n : 0;
    });
}

} // namespace twoworlds::a53
