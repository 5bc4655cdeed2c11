#pragma once

#include "base/parameters.h"
#include "base/system_count.h"
#include "bus/matrix.h"
#include "cpu/cortex_a/request.h"
#include "cpu/lockstep.h"
#include "debug/host.h"

namespace twoworlds::a53 {

using namespace cortex_a;

constexpr unsigned kCores = 4;
constexpr unsigned kLine = 64; // bytes, in every cache

// Bits [high:low] of a 64-bit register.
constexpr uint64_t bits_of(uint64_t value, unsigned high, unsigned low) {
    return (value >> low) & (~uint64_t{0} >> (63 - high + low));
}
constexpr bool is_set(uint64_t value, unsigned n) { return ((value >> n) & 1) != 0; }
constexpr uint64_t ones(unsigned count) { return count >= 64 ? ~0ULL : (1ULL << count) - 1; }

struct Surroundings {
    Lockstep& lockstep;
    Clock& clock;
    Matrix& matrix; // the cores become its first masters
    SystemCount& count;
    Host& host;
};

// The board file's tables of the same names. Without timing, whatever counts cycles is zero.
struct Config {
    bool timed;
    uint32_t midr;
    Tick quantum;

    struct Pipeline {
        unsigned load, shifted, multiply, divide, float_add, float_multiply, float_divide,
            double_divide, neon, taken_branch, mispredict, exception, system_read, system_write,
            barrier, unaligned;
    } pipeline;
    struct Predictor {
        unsigned targets, counters, returns;
    } predictor;
    struct Tlb {
        unsigned micro, main, ways, walk_cache, micro_miss, walk;
    } tlb;
    struct L1 {
        unsigned code_size, code_ways, data_size, data_ways, store_buffer, prefetch, snoop,
            maintenance;
    } l1;
    struct L2 {
        unsigned size, ways, hit, miss, maintenance;
    } l2;
};

Config read_config(const Parameters& board, bool timed);

} // namespace twoworlds::a53
