#include "bench.h"
#include "devices/cmsdk_timer.h"

namespace twoworlds {

struct TimerBench : DeviceBench {
    enum : uint8_t { CTRL = 0x0, VALUE = 0x4, RELOAD = 0x8, INTSTATUS = 0xC };
    enum : uint8_t { ENABLE = 1, EXTERNAL_ENABLE = 2, EXTERNAL_CLOCK = 4, INTERRUPT = 8 };

    TimerBench() { attach(timer); }

    void start(uint32_t reload, uint32_t control = ENABLE | INTERRUPT) {
        bus.write(RELOAD, reload);
        bus.write(CTRL, control);
    }

    CmsdkTimer timer{"timer", clock};
};

TEST_F(TimerBench, Identifies) { EXPECT_EQ(part_number(), 0x22'B8'1BU); }

TEST_F(TimerBench, CountsOnlyWhileEnabled) {
    bus.write(RELOAD, 100);
    run(10);
    EXPECT_EQ(bus.read(VALUE), 100U);
    bus.write(CTRL, ENABLE);
    run(30);
    bus.write(CTRL, 0);
    run(10);
    EXPECT_EQ(bus.read(VALUE), 70U);
}

TEST_F(TimerBench, HasAPeriodOfReloadPlusOne) {
    start(100);
    EXPECT_TRUE(rises_after(timer.irq, 100));
    bus.write(INTSTATUS, 1);
    EXPECT_TRUE(rises_after(timer.irq, 101));
}

TEST_F(TimerBench, WritingValueMovesOnlyTheNextInterrupt) {
    start(100);
    bus.write(VALUE, 7);
    EXPECT_TRUE(rises_after(timer.irq, 7));
    run(1);
    EXPECT_EQ(bus.read(VALUE), 100U);
}

TEST_F(TimerBench, WithoutItsInterruptSetsNoStatusAndNeedsNoEvent) {
    start(9, ENABLE);
    EXPECT_TRUE(nothing_scheduled());
    run(1003);
    EXPECT_EQ(bus.read(VALUE), 6U);
    EXPECT_EQ(bus.read(INTSTATUS), 0U);
}

TEST_F(TimerBench, OnlyAOneClearsTheStatus) {
    start(5);
    run(5);
    bus.write(INTSTATUS, 0);
    bus.write(INTSTATUS + 1, 0xFF, 1);
    EXPECT_TRUE(timer.irq.read());
}

TEST_F(TimerBench, NarrowWriteKeepsTheRestOfReload) {
    bus.write(RELOAD, 0x1234'5678);
    bus.write(RELOAD, 0, 1);
    EXPECT_EQ(bus.read(RELOAD), 0x1234'5600U);
}

TEST_F(TimerBench, StandsStillOnItsExternalInput) {
    for (const uint32_t source : {EXTERNAL_ENABLE, EXTERNAL_CLOCK}) {
        start(100, ENABLE | source);
        run(10);
        EXPECT_EQ(bus.read(VALUE), 100U);
    }
}

TEST_F(TimerBench, FollowsAChangeOfClock) {
    start(100);
    run(40);
    clock.set_period(kernel_time(), clock.period() / 2);
    EXPECT_TRUE(rises_after(timer.irq, 60));
}

TEST_F(TimerBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds
