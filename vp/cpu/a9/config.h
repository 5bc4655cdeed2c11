#pragma once

#include "base/parameters.h"

namespace twoworlds::a9 {

// The board file's tables for the cores and their caches. Latencies are in cycles.
struct Config {
    struct Pipeline {
        unsigned issue_queue, window;
        unsigned load, multiply, float_add, float_multiply, float_divide, double_divide, neon;
        unsigned mispredict, exception, system_register, barrier, unaligned;
    };
    struct Predictor {
        unsigned targets, counters, returns;
    };
    struct Tlb {
        unsigned micro, main, ways, micro_miss, walk;
    };
    struct L1 {
        unsigned instruction_size, instruction_ways, data_size, data_ways;
        unsigned misses, store_buffer, snoop, maintenance;
    };
    struct L2 {
        unsigned size, ways, hit, miss, line, maintenance, write_back;
    };

    bool timed;
    uint32_t midr;
    uint32_t peripheral_base;
    uint64_t quantum; // picoseconds
    Pipeline pipeline;
    Predictor predictor;
    Tlb tlb;
    L1 l1;
    L2 l2;
};

Config read_config(const Parameters& board, bool timed);

} // namespace twoworlds::a9
