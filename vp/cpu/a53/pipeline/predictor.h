#pragma once

#include <vector>

#include "cpu/a53/pipeline/block.h"

namespace twoworlds::a53 {

// Two-bit counters chosen by global history, a cache of indirect targets, and a return stack.
// The target of a direct branch is always known.
class Predictor {
  public:
    explicit Predictor(const Config::Predictor& sizes)
        : counters_(sizes.counters, 1), targets_(sizes.targets), returns_(sizes.returns) {}

    // Learns where the block's branch went, and says whether that was foreseen.
    [[gnu::always_inline]] bool foresaw(const Block& block, uint64_t next) {
        const uint64_t end = block.end;
        if (block.branch == Branch::Conditional) {
            const bool taken = next != end;
            uint16_t& counter =
                counters_[place(end / 4 ^ (history_ & 0xFF) << 12, counters_.size())];
            const bool expected = counter >= 2;
            counter = kNextCounter[taken][counter];
            history_ = history_ << 1 | (taken ? 1 : 0);
            return expected == taken;
        }
        if (block.branch == Branch::Return) {
            const uint64_t guess = returns_[top_];
            top_ = (top_ == 0 ? returns_.size() : top_) - 1;
            return guess == next;
        }
        if (block.branch == Branch::Call || block.branch == Branch::IndirectCall) {
            top_ = top_ + 1 == returns_.size() ? 0 : top_ + 1;
            returns_[top_] = end;
        }
        return block.branch < Branch::Indirect ||
               std::exchange(targets_[place(end / 4, targets_.size())], next) == next;
    }

  private:
    static constexpr std::array<std::array<uint8_t, 4>, 2> kNextCounter{
        {{0, 0, 1, 2}, {1, 2, 3, 3}}};

    // The tables' sizes need not be powers of two.
    static size_t place(uint64_t key, size_t size) {
        return uint64_t{static_cast<uint32_t>(key) * 0x9E37'79B1U} * size >> 32;
    }

    std::vector<uint16_t> counters_;
    std::vector<uint64_t> targets_;
    std::vector<uint64_t> returns_;
    uint64_t history_ = 0;
    size_t top_ = 0;
};

} // namespace twoworlds::a53
