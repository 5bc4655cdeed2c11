#include "bench.h"
#include "musca_a/cache_control.h"

namespace twoworlds::musca_a {

struct CacheControlBench : DeviceBench {
    using Outcome = CodeCache::Outcome;
    enum : uint16_t {
        HWPARAMS = 0,
        CTRL = 4,
        IRQSTAT = 0x100,
        IRQSCLR = 0x104,
        IRQEN = 0x108,
        HITS = 0x300,
        MISSES = 0x304,
        UNCACHED = 0x308
    };
    enum : uint8_t { ENABLE = 1, INVALIDATE = 4, COUNT = 8, CLEAR_COUNTS = 0x10, HANDLERS = 0x20 };

    CacheControlBench() { attach(control); }

    Outcome fetch(bool handler_mode = false) { return cache.read(0x100, true, handler_mode); }

    CodeCache cache{CacheTags(2048, 2, 16), clock};
    CacheControl control{"control", cache};
};

TEST_F(CacheControlBench, DescribesTheCache) { EXPECT_EQ(bus.read(HWPARAMS), 11 | bit(4)); }

TEST_F(CacheControlBench, ResetLeavesTheCacheOffAndEmpty) {
    bus.write(CTRL, ENABLE);
    EXPECT_EQ(fetch(), Outcome::Fill);
    EXPECT_EQ(fetch(), Outcome::Hit);
    reset();
    EXPECT_EQ(fetch(), Outcome::Bypass);
    bus.write(CTRL, ENABLE);
    EXPECT_EQ(fetch(), Outcome::Fill);
}

TEST_F(CacheControlBench, InvalidateClearsItself) {
    bus.write(CTRL, ENABLE);
    fetch();
    bus.write(CTRL, ENABLE | INVALIDATE);
    EXPECT_EQ(bus.read(CTRL), 0U + ENABLE);
    EXPECT_EQ(fetch(), Outcome::Fill);
}

TEST_F(CacheControlBench, HandlersAllocateOnlyIfAllowed) {
    bus.write(CTRL, ENABLE);
    EXPECT_EQ(fetch(true), Outcome::Bypass);
    bus.write(CTRL, ENABLE | HANDLERS);
    EXPECT_EQ(fetch(true), Outcome::Fill);
    bus.write(CTRL, ENABLE);
    EXPECT_EQ(fetch(true), Outcome::Hit);
}

TEST_F(CacheControlBench, SetsDoneBitsEvenWhileMasked) {
    for (const auto& [command, done] :
         {std::pair<uint32_t, uint32_t>{ENABLE, 4}, {0, 2}, {INVALIDATE, 1}}) {
        bus.write(IRQSCLR, ~0U);
        bus.write(CTRL, command);
        EXPECT_EQ(bus.read(IRQSTAT), done);
        EXPECT_FALSE(control.irq.read());
    }
    bus.write(IRQEN, 1);
    EXPECT_TRUE(control.irq.read());
}

TEST_F(CacheControlBench, CountsOnlyWhileAskedTo) {
    fetch();
    bus.write(CTRL, COUNT);
    fetch();
    bus.write(CTRL, ENABLE | COUNT);
    for (unsigned n = 0; n < 4; ++n) {
        fetch();
    }
    bus.write(CTRL, ENABLE);
    fetch();
    EXPECT_EQ(bus.read(HITS), 3U);
    EXPECT_EQ(bus.read(MISSES), 1U);
    EXPECT_EQ(bus.read(UNCACHED), 1U);
    bus.write(CTRL, CLEAR_COUNTS);
    EXPECT_EQ(bus.read(HITS) + bus.read(MISSES) + bus.read(UNCACHED), 0U);
}

TEST_F(CacheControlBench, CountersSaturate) {
    bus.write(CTRL, COUNT);
    cache.counts.hits += 1ULL << 32;
    EXPECT_EQ(bus.read(HITS), ~0U);
    EXPECT_EQ(bus.read(IRQSTAT), bit(5));
}

TEST_F(CacheControlBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds::musca_a
