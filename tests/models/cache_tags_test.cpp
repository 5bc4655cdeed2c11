#include "bench.h"
#include "memory/cache_tags.h"

namespace twoworlds {

struct CacheTagsBench : testing::Test {
    static constexpr uint32_t kWay = 1024;

    CacheTags tags{2 * kWay, 2, 16};
};

TEST_F(CacheTagsBench, HitsTheWholeLineInItsOwnWorld) {
    tags.fill(0x104, true);
    EXPECT_TRUE(tags.hit(0x100, true));
    EXPECT_TRUE(tags.hit(0x10F, true));
    EXPECT_FALSE(tags.hit(0x110, true));
    EXPECT_FALSE(tags.hit(0x104, false));
}

TEST_F(CacheTagsBench, EvictsTheLeastRecentlyUsed) {
    tags.fill(0, true);
    tags.fill(kWay, true);
    EXPECT_TRUE(tags.hit(0, true));
    tags.fill(2 * kWay, true);
    EXPECT_FALSE(tags.hit(kWay, true));
    EXPECT_TRUE(tags.hit(0, true));
    EXPECT_TRUE(tags.hit(2 * kWay, true));
}

TEST_F(CacheTagsBench, HoldsItsSizeUntilInvalidated) {
    const auto lines_held = [this] {
        unsigned lines = 0;
        for (uint32_t address = 0; address < 2 * kWay; address += 16) {
            lines += tags.hit(address, false) ? 1 : 0;
        }
        return lines;
    };
    for (uint32_t address = 0; address < 2 * kWay; address += 16) {
        tags.fill(address, false);
    }
    EXPECT_EQ(lines_held(), 128U);
    tags.invalidate();
    EXPECT_EQ(lines_held(), 0U);
}

} // namespace twoworlds
