#pragma once

#include <vector>

#include "cpu/a9/config.h"
#include "cpu/a9/pipeline/block.h"

namespace twoworlds::a9 {

// Times a block once, as if every access hit. Two instructions are dispatched in a cycle, in order,
// into a short queue, which each leaves when its operands and its unit are ready.
class Scheduler {
  public:
    explicit Scheduler(const Config& config)
        : queue_(config.pipeline.issue_queue), mispredict_(config.pipeline.mispredict),
          timed_(config.timed) {}

    void begin(Block& block);
    void add(Instruction& instruction);

  private:
    unsigned issue(const Instruction& instruction, unsigned dispatched);

    unsigned queue_;
    unsigned mispredict_;
    bool timed_;
    Block* block_ = nullptr;
    unsigned slot_ = 0; // two in each cycle
    unsigned drained_ = 0;
    Resources produced_ = 0;
    Resources loaded_ = 0;
    std::array<unsigned, RESOURCES> ready_{};
    std::vector<unsigned> issued_;
};

} // namespace twoworlds::a9
