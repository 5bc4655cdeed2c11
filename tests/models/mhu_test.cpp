#include "bench.h"
#include "devices/mhu.h"

namespace twoworlds {

struct MhuBench : DeviceBench {
    enum : uint8_t { STAT = 0, SET = 4, CLR = 8, CPU1 = 0x10 };

    MhuBench() { attach(mhu); }

    Mhu mhu{"mhu"};
};

TEST_F(MhuBench, Identifies) { EXPECT_EQ(part_number(), 0x56'B8'0BU); }

TEST_F(MhuBench, InterruptsEachCoreWhileAnyOfItsBellsRings) {
    for (const unsigned core : {0, 1}) {
        const uint32_t base = core * CPU1;
        bus.write(base + SET, 1);
        bus.write(base + SET, 4);
        EXPECT_EQ(bus.read(base + STAT), 5U);
        EXPECT_FALSE(mhu.irq[1 - core].read());
        bus.write(base + CLR, 1);
        EXPECT_TRUE(mhu.irq[core].read());
        bus.write(base + CLR, 4);
        EXPECT_FALSE(mhu.irq[core].read());
    }
}

TEST_F(MhuBench, HasFourBellsAndAReadOnlyStatus) {
    bus.write(SET, ~0U);
    bus.write(STAT, 0);
    EXPECT_EQ(bus.read(STAT), 0xFU);
}

TEST_F(MhuBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds
