#include "cpu/a9/pipeline/scheduler.h"

#include <algorithm>

namespace twoworlds::a9 {

namespace {

uint16_t saturated(unsigned cycles) { return std::min(cycles, 0xFFFFU); }

} // namespace

void Scheduler::begin(Block& block) {
    block_ = &block;
    slot_ = drained_ = 0;
    produced_ = loaded_ = 0;
    ready_.fill(0);
    issued_.clear();
}

void Scheduler::add(Instruction& instruction) {
    Block& block = *block_;
    if (!timed_) {
        instruction.at = block.cycles++;
        return;
    }
    if (issued_.size() >= queue_) {
        slot_ = std::max(slot_, 2 * issued_[issued_.size() - queue_]);
    }
    if (instruction.serialises()) {
        slot_ = std::max((slot_ + 1) / 2, drained_) * 2;
    }
    instruction.at = slot_ / 2;
    unsigned issued = instruction.at;
    if (!instruction.folded) {
        issued = issue(instruction, instruction.at);
        issued_.push_back(issued);
        slot_ = instruction.serialises() ? 2 * (issued + instruction.latency) : slot_ + 1;
    }

    block.cycles = std::max((slot_ + 1) / 2, 1U);
    const unsigned resolved = issued + (instruction.loads ? instruction.latency : 1);
    block.branch_lag = saturated(std::max(resolved, block.cycles) - block.cycles);
    // Only the next block hears of what is unfinished, so it may not outrun a division.
    if ((produced_ & resource(DIVIDER)) == 0) {
        block.needed |= resource(DIVIDER);
        block.needs[DIVIDER] = saturated(block.cycles);
    }
    block.unfinished = 0;
    block.slack = block.branch == Branch::None ? 0 : block.branch_lag + mispredict_;
    for_each_bit(produced_, [&](unsigned n) {
        if (ready_[n] > block.cycles) {
            block.unfinished |= resource(n);
            block.finishes[n] = saturated(ready_[n] - block.cycles);
            block.slack = std::max<uint32_t>(block.slack, block.finishes[n]);
        }
    });
}

unsigned Scheduler::issue(const Instruction& instruction, unsigned dispatched) {
    const Resources wanted = instruction.reads | instruction.units;
    // A load forwards its result to the simplest instructions a cycle early.
    const Resources early = instruction.latency == 1 && instruction.units == 0 ? loaded_ : 0;
    unsigned issued = dispatched;
    for_each_bit(wanted & produced_, [&](unsigned n) {
        issued = std::max<unsigned>(issued, ready_[n] - (early >> n & 1));
    });
    for_each_bit(wanted & ~produced_ & ~block_->needed,
                 [&](unsigned n) { block_->needs[n] = saturated(issued); });
    block_->needed |= wanted & ~produced_;

    for_each_bit(instruction.results,
                 [&](unsigned n) { ready_[n] = issued + instruction.latency; });
    for_each_bit(instruction.written_back, [&](unsigned n) { ready_[n] = issued + 1; });
    for_each_bit(instruction.units,
                 [&](unsigned n) { ready_[n] = issued + instruction.occupancy; });
    produced_ |= instruction.results | instruction.written_back | instruction.units;
    loaded_ = (loaded_ & ~instruction.results & ~instruction.written_back) |
              (instruction.loads ? instruction.results : 0);
    drained_ = std::max(drained_, issued + (instruction.results != 0 ? instruction.latency : 1));
    return issued;
}

} // namespace twoworlds::a9
