#pragma once

#include "cpu/a53/pipeline/predictor.h"
#include "cpu/cortex_a/stall_ledger.h"

namespace twoworlds::a53 {

// The core's time. It is in order, so a stall delays all that follows by its whole length, and an
// instruction's cycle is its block's start, plus its place in the schedule, plus the stalls so far.
class Pipeline {
  public:
    explicit Pipeline(const Config& config)
        : cycles_(config.pipeline), predictor_(config.predictor), stores_(config.l1.store_buffer) {}

    uint64_t now() const {
        return start_ + (focus_ != nullptr ? focus_->issue[paired_] : block_->length[paired_]);
    }
    uint64_t end_of_block() const { return start_ + block_->length[paired_]; }
    uint64_t instructions() const {
        return retired_ + (focus_ != nullptr ? focus_->index : block_->count);
    }
    const Block& block() const { return *block_; }
    const Instruction* focus() const { return focus_; }
    void focus(const Instruction* instruction) { focus_ = instruction; }
    // Whether the last block ran on into the next with no branch taken.
    bool sequential() const { return sequential_; }

    // The running block has ended, and execution goes on at `next`.
    template <bool Timed> [[gnu::always_inline]] void finish(uint64_t next) {
        const Block& block = *block_;
        if (TW_UNLIKELY(&block == &kNone)) {
            return;
        }
        start_ += block.length[paired_];
        retired_ += block.count;
        sequential_ = next == block.end;
        branches += block.branch != Branch::None ? 1 : 0;
        block_ = &kNone;
        focus_ = nullptr;
        if constexpr (Timed) {
            previous_ = &block;
            free_at_ = start_;
            open_ = sequential_ & block.ends_unpaired[paired_];
            resolve(block, next);
        }
    }

    template <bool Timed> [[gnu::always_inline]] void begin(const Block& block) {
        if constexpr (Timed) {
            const Block& before = *previous_;
            if (TW_UNLIKELY(before.pending & block.needed)) {
                await(before, block);
            }
            paired_ = open_ && start_ == free_at_ &&
                      (((before.tail.registers | before.pending) & block.head.registers) |
                       (before.tail.units & block.head.units)) == 0;
        }
        block_ = &block;
        focus_ = block.first;
    }

    // Empties the pipeline before the instruction in focus, or after it.
    void flush(bool after) {
        const uint64_t cycle = now();
        retired_ = instructions() + (after ? 1 : 0);
        start_ = cycle + (after ? 1 : 0);
        block_ = previous_ = &kNone;
        focus_ = nullptr;
        open_ = sequential_ = false;
    }
    // Only when it is empty.
    void skip_to(uint64_t cycle) { start_ = std::max(start_, cycle); }
    // The blocks are about to be destroyed.
    void keep_blocks() {
        focus_ = nullptr;
        const Block*& needed = block_ != &kNone ? block_ : previous_;
        kept_ = *needed;
        needed = &kept_;
    }

    void stall(uint64_t cycles, Cause cause) {
        start_ += cycles;
        ledger.charge(cause, cycles);
    }
    void wait_for(const Reply& reply, Cause cause) {
        if (const uint64_t cycle = now(); reply.done > cycle) {
            start_ += reply.done - cycle;
            ledger.charge(cause, reply.done - cycle, reply);
        }
    }

    // A store that has not hit waits only for room in the store buffer.
    void await_room() { wait_for(stores_[oldest_store_], Cause::Store); }
    void post(const Reply& reply) {
        stores_[oldest_store_] = reply;
        oldest_store_ = (oldest_store_ + 1) % stores_.size();
    }
    void drain_stores() {
        for (const Reply& store : stores_) {
            wait_for(store, Cause::Barrier);
        }
    }

    bool predicts = false;
    uint64_t branches = 0, mispredicts = 0;
    StallLedger ledger;

  private:
    static constexpr Block kNone{};

    [[gnu::always_inline]] void resolve(const Block& block, uint64_t next) {
        if (block.branch == Branch::None) {
            return;
        }
        if (TW_UNLIKELY(predicts ? !predictor_.foresaw(block, next) : !sequential_)) {
            ++mispredicts;
            stall(cycles_.mispredict, Cause::Mispredict);
        } else if (!sequential_ && std::exchange(last_target_, next) != next) {
            start_ += cycles_.taken_branch; // only the last target's instructions are kept at hand
        }
    }

    void await(const Block& before, const Block& block) {
        for_each_bit(before.pending & block.needed, [&](unsigned n) {
            start_ = std::max(start_ + block.needed_at[n], free_at_ + before.ready_after_end[n]) -
                     block.needed_at[n];
        });
    }

    const Block* block_ = &kNone;
    const Block* previous_ = &kNone;
    const Instruction* focus_ = nullptr;
    uint64_t start_ = 0;
    uint64_t free_at_ = 0; // after the previous block
    uint64_t retired_ = 0; // before the running block
    uint64_t last_target_ = 0;
    bool paired_ = false; // the block's first instruction with the one before
    bool open_ = false;
    bool sequential_ = false;
    const Config::Pipeline cycles_;
    Predictor predictor_;
    std::vector<Reply> stores_;
    size_t oldest_store_ = 0;
    Block kept_;
};

} // namespace twoworlds::a53
