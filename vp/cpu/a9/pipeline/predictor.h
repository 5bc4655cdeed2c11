#pragma once

#include <algorithm>
#include <vector>

#include "cpu/a9/config.h"
#include "cpu/a9/pipeline/block.h"

namespace twoworlds::a9 {

// A two-way cache of targets, two-bit counters chosen by global history, and a return stack.
// A branch that is not in the target cache is taken to fall through.
class Predictor {
  public:
    explicit Predictor(const Config::Predictor& sizes)
        : targets_((sizes.targets + 1) / 2), counters_(sizes.counters, 2), returns_(sizes.returns),
          target_mask_(targets_.size() - 1), counter_mask_(sizes.counters - 1),
          return_mask_(sizes.returns - 1) {}

    // Learns where the block's branch went, and says whether that was foreseen.
    [[gnu::always_inline]] bool foresaw(const Block& block, uint32_t next) {
        if (block.branch == Branch::None) {
            return true;
        }
        const bool taken = next != block.end;
        std::array<Target, 2>& set = targets_[(block.end >> 2) & target_mask_];
        const bool newer = set[0].from == block.end;
        const bool known = newer || set[1].from == block.end;
        bool expected = known && enabled;
        if (block.conditional) {
            uint16_t& counter = counters_[((block.end >> 1) ^ history_ << 3) & counter_mask_];
            expected = expected && counter >= 2;
            counter = kNextCounter[taken][counter];
            history_ = history_ << 1 | (taken ? 1 : 0);
        }
        if (!taken) {
            return !expected;
        }
        uint32_t& last = newer ? set[0].to : set[1].to;
        const uint32_t guess =
            block.branch == Branch::Return ? returns_[top_-- & return_mask_] : last;
        if (block.branch == Branch::Call) {
            returns_[++top_ & return_mask_] = block.end;
        }
        if (TW_UNLIKELY(!known)) {
            set = {Target{block.end, next}, set[0]};
        } else if (last != next) {
            last = next;
        }
        return expected && guess == next;
    }

    void invalidate() { std::fill(targets_.begin(), targets_.end(), std::array<Target, 2>{}); }

    bool enabled = false;

  private:
    static constexpr std::array<std::array<uint8_t, 4>, 2> kNextCounter{
        {{0, 0, 1, 2}, {1, 2, 3, 3}}};

    struct Target {
        uint32_t from = 1; // the address after the branch
        uint32_t to = 0;
    };

    std::vector<std::array<Target, 2>> targets_;
    std::vector<uint16_t> counters_;
    std::vector<uint32_t> returns_;
    uint32_t target_mask_, counter_mask_, return_mask_;
    uint64_t history_ = 0;
    uint32_t top_ = 0;
};

} // namespace twoworlds::a9
