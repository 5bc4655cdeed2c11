#include "bench.h"
#include "devices/pl031.h"

namespace twoworlds {

struct Pl031Bench : DeviceBench {
    enum : uint8_t { DR = 0, MR = 4, LR = 8, IMSC = 0x10, RIS = 0x14, ICR = 0x1C };
    static constexpr uint64_t kOneSecond = 50'000'000;

    Pl031Bench() { attach(rtc); }

    Pl031 rtc{"rtc"};
};

TEST_F(Pl031Bench, CountsSecondsThroughAReset) {
    EXPECT_EQ(part_number(), 0x31'10'14U);
    bus.write(LR, 1000);
    run(2 * kOneSecond);
    reset();
    run(kOneSecond);
    EXPECT_EQ(bus.read(DR), 1003U);
    EXPECT_TRUE(nothing_scheduled());
}

TEST_F(Pl031Bench, InterruptsOnceAtItsMatch) {
    bus.write(LR, ~0U);
    bus.write(MR, 2);
    bus.write(IMSC, 1);
    EXPECT_TRUE(rises_after(rtc.irq, 3 * kOneSecond));
    bus.write(ICR, 1);
    run(2 * kOneSecond);
    EXPECT_EQ(bus.read(RIS), 0U);
}

} // namespace twoworlds
