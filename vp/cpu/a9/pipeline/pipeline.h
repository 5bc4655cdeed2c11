// A core's time. Each block brings a schedule that assumes hits; running it adds what depends on
// state. A load that misses does not stop the core: its result is late, so is whatever is computed
// from it, and the core stalls only when a queue fills or an address is late. So independent misses
// overlap, and a chase of pointers does not.
#pragma once

#include "cpu/a9/pipeline/predictor.h"
#include "cpu/a9/surroundings.h"
#include "cpu/cortex_a/stall_ledger.h"

namespace twoworlds::a9 {

class Pipeline {
  public:
    explicit Pipeline(const Config& config);

    struct Totals {
        uint64_t instructions = 0, lines = 0;
    };

    void begin(const Block& block);
    // Begins each of these blocks in turn.
    Totals replay(const EngineGate* const* first, const EngineGate* const* last);
    // Without timing: blocks have run unseen, of which this was the last.
    void skip_to(const Block& block, uint64_t cycles) {
        start_ = end() + cycles - block.cycles;
        block_ = &block;
    }

    const Block& block() const { return *block_; }
    uint64_t end() const { return start_ + block_->cycles; }
    void focus(const Instruction& instruction) { offset_ = instruction.at; }
    uint64_t now() const { return start_ + offset_; } // of the instruction in focus

    // The rest of the block is dropped, and the next begins at `cycle`; without a jump if it is at
    // `pc`.
    void restart(uint64_t cycle, uint32_t pc = 1);
    // The block's storage is about to go.
    void keep_block();

    void stall(unsigned cycles, Cause cause) {
        if (timed_) {
            start_ += cycles;
            ledger.charge(cause, cycles);
        }
    }
    void await(const Reply& reply, Cause cause) {
        if (reply.done > now()) {
            ledger.charge(cause, reply.done - now(), reply);
            start_ = reply.done - offset_;
        }
    }

    // While it is, follow() must see every instruction, and found() every load from a line that it
    // awaits.
    bool unsettled() const { return settles_at_ > start_; }
    bool awaits(uint32_t line) const;
    void follow(const Instruction& instruction);
    void found(const Instruction& instruction, uint32_t line);

    // Each miss needs one of a few buffers, and each write that is on its way another.
    void make_room_for_miss(bool write);
    void missed(const Instruction& instruction, uint32_t line, const Reply& reply, bool write);
    void make_room_for_write();
    void posted(const Reply& reply);
    void await_loads();
    void await_writes(Cause cause);

    Predictor predictor;
    StallLedger ledger;
    uint64_t mispredicts = 0;

  private:
    struct Miss {
        Reply reply;
        uint32_t line = 0;
        uint64_t deadline =
            ~uint64_t{0}; // how many instructions may have been followed before it is back
    };

    void mispredict(const Block& before);
    void make_late(const Instruction& instruction, uint64_t operands);
    static Miss& earliest(std::vector<Miss>& buffers);

    Config::Pipeline timing_;
    bool timed_;
    Block none_;
    Block kept_;
    const Block* block_ = &none_;
    uint64_t start_ = 0;
    uint64_t offset_ = 0;

    uint64_t settles_at_ = 0;
    Resources late_ = 0;
    std::array<uint64_t, RESOURCES> ready_{};
    uint64_t branch_ready_ = 0;
    Reply latest_; // what late results are blamed on
    uint64_t followed_ = 0;
    uint64_t next_deadline_ = ~uint64_t{0};
    std::vector<uint64_t> waiting_;           // when the instructions in the queue will leave it
    std::array<std::vector<Miss>, 2> misses_; // of reads, and of writes
    std::vector<Miss> writes_;
};

} // namespace twoworlds::a9
