#pragma once

#include "cpu/m33/timing.h"

namespace twoworlds::m33 {

// The options with which a core was built.
struct Config {
    Timing timing;
    bool timed;
    bool fpu;
    bool dsp;
    uint32_t cpuid;
    unsigned irqs;
    unsigned priority_bits;
    unsigned sau_regions;
    unsigned mpu_regions;
    unsigned bridge_cycles;
    unsigned interrupt_cycles; // that its lines take to cross from another clock

    uint32_t priority_mask() const { return 0xFF & (0xFF00U >> priority_bits); }
};

} // namespace twoworlds::m33
