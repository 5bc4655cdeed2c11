#include "base/down_counter.h"
#include "bench.h"

namespace twoworlds {

TEST(DownCounterProperty, AgreesWithOneStepAtATime) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
    for (unsigned trial = 0; trial < 2000; ++trial) {
        DownCounter counter{below(20), below(8)};
        uint32_t naive = counter.value;
        for (unsigned leap = 0; leap < 5; ++leap) {
            const uint32_t steps = below(30);
            uint64_t zeros = 0;
            for (uint32_t step = 1; step <= steps; ++step) {
                naive = naive == 0 ? counter.reload : naive - 1;
                if (naive == 0 && zeros++ == 0) {
                    ASSERT_EQ(counter.steps_to_zero(), step) << "in trial " << trial;
                }
            }
            ASSERT_EQ(counter.advance(steps), zeros) << "in trial " << trial;
            ASSERT_EQ(counter.value, naive) << "in trial " << trial;
        }
    }
}

TEST(DownCounterProperty, HoldsForTheWidestPeriod) {
    DownCounter counter{0, ~0U};
    EXPECT_EQ(counter.steps_to_zero(), 1ULL << 32);
    EXPECT_EQ(counter.advance((3ULL << 32) + 1), 3U);
    EXPECT_EQ(counter.value, ~0U);
}

} // namespace twoworlds
