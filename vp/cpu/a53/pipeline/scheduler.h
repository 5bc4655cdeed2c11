#pragma once

#include "cpu/a53/pipeline/block.h"

namespace twoworlds::a53 {

// Gives a block the cycles in which its instructions issue if everything hits: in order, and two
// at a time where they neither depend on each other nor want the same unit.
class Scheduler {
  public:
    explicit Scheduler(bool timed) : timed_(timed) {}

    void append(Block& block, Instruction& instruction, const Demands& demands);

  private:
    // How much later than its issue an instruction reads what it only stores or accumulates.
    static constexpr int kLateRead = 2;

    struct Timeline {
        std::array<int, 64> ready{};
        int flags_ready = 0;
        int last = -1;     // the latest issue
        int free = 0;      // the next cycle in which nothing has issued
        bool open = false; // another may still issue at `last`
        uint8_t units = 0; // of that cycle
        RegisterSet written = 0;

        int place(const Demands& demands);
    };

    void summarise(Block& block, const Demands& demands, int issue);

    bool timed_;
    std::array<Timeline, 2> timelines_;
    RegisterSet written_ = 0; // in the block
    bool stack_moved_oddly_ = false;
};

} // namespace twoworlds::a53
