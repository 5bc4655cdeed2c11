#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace twoworlds {

struct Usage {
    uint64_t instructions = 0;
    uint64_t exceptions = 0;
    uint64_t cycles = 0;
};

struct Statistics {
    std::array<Usage, 2> worlds; // Non-secure, Secure
    uint64_t sleep_cycles = 0;   // also those before the core was started
};

// Cycles for which a core stood still, and why.
struct Stall {
    std::string port;
    std::string target;
    std::string cause;
    unsigned culprit; // a bus master
    uint64_t cycles;
};

struct CacheCounts {
    unsigned core;
    std::string cache;
    uint64_t hits;
    uint64_t misses;
    uint64_t uncached;
};

} // namespace twoworlds
