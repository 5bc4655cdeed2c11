// A guest's share of the interrupt controller (section 3.8).
//
// The running guest uses the real GIC, in which its interrupts alone are Non-secure. While it is
// away they are Secure and disabled, but for the critical ones, which then come to the kernel.
// Virtual lines are those that every guest has, so their pending state is switched too.
#pragma once

#include "core/config.h"

namespace urtz {

class VirtualGic {
  public:
    // Sets up the real one.
    static void start();

    void reset(const PartitionConfig& guest);
    void save();
    void restore() const;

  private:
    struct Line {
        uint8_t id;
        bool is_virtual;
        uint8_t priority;
        uint8_t targets;
        bool edge_triggered;
        bool enabled;
        bool pending;
        bool active;
    };

    static constexpr uint32_t max_lines = 16;

    void add(uint32_t id, bool is_virtual);
    List<Line> lines() const { return {&lines_[0], count_}; }
    // The lines whose handlers were running, the least urgent first. Returns how many.
    uint32_t nesting(uint8_t (&ids)[max_lines]) const;
    void end_handlers() const;
    void resume_handlers() const;

    Line lines_[max_lines];
    uint8_t count_;
    uint32_t forwarding_;
    uint32_t signalling_;
    uint32_t priority_mask_;
    uint32_t binary_point_;
};

} // namespace urtz
