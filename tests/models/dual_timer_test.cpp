#include "bench.h"
#include "devices/dual_timer.h"

namespace twoworlds {

struct DualTimerBench : DeviceBench {
    enum : uint8_t {
        LOAD = 0,
        VALUE = 4,
        CONTROL = 8,
        INTCLR = 0xC,
        RIS = 0x10,
        MIS = 0x14,
        BGLOAD = 0x18
    };
    enum : uint8_t {
        ONE_SHOT = 1,
        WIDE = 2,
        BY_16 = 4,
        BY_256 = 8,
        INTERRUPT = 0x20,
        PERIODIC = 0x40,
        ENABLE = 0x80
    };
    static constexpr uint32_t kSecondHalf = 0x20;

    DualTimerBench() { attach(timer); }

    void start(uint32_t load, uint32_t mode, uint32_t half = 0) {
        bus.write(half + LOAD, load);
        bus.write(half + CONTROL, ENABLE | INTERRUPT | mode);
    }

    DualTimer timer{"timer", clock};
};

TEST_F(DualTimerBench, HasItsResetValues) {
    EXPECT_EQ(part_number(), 0x23'B8'1BU);
    for (const uint32_t half : {0U, kSecondHalf}) {
        EXPECT_EQ(bus.read(half + VALUE), ~0U);
        EXPECT_EQ(bus.read(half + CONTROL), 0x20U);
    }
}

TEST_F(DualTimerBench, PeriodicModeReloads) {
    start(50, WIDE | PERIODIC);
    EXPECT_TRUE(rises_after(timer.irq, 50));
    bus.write(INTCLR, 0);
    EXPECT_TRUE(rises_after(timer.irq, 51));
}

TEST_F(DualTimerBench, FreeRunningModeWrapsAtItsWidth) {
    start(5, WIDE);
    start(5, 0, kSecondHalf);
    run(6);
    EXPECT_EQ(bus.read(VALUE), ~0U);
    EXPECT_EQ(bus.read(kSecondHalf + VALUE), 0xFFFFU);
}

TEST_F(DualTimerBench, SixteenBitModeIgnoresTheUpperHalf) {
    start(0x7'0010, PERIODIC);
    EXPECT_TRUE(rises_after(timer.irq, 0x10));
}

TEST_F(DualTimerBench, OneShotHaltsUntilLoadedAgain) {
    start(10, WIDE | ONE_SHOT);
    run(25);
    bus.write(INTCLR, 0);
    EXPECT_EQ(bus.read(VALUE), 0U);
    EXPECT_TRUE(nothing_scheduled());
    bus.write(LOAD, 20);
    EXPECT_TRUE(rises_after(timer.irq, 20));
}

TEST_F(DualTimerBench, LeavingOneShotModeResumesTheCount) {
    start(10, WIDE | ONE_SHOT);
    run(25);
    bus.write(INTCLR, 0);
    bus.write(CONTROL, ENABLE | INTERRUPT | WIDE | PERIODIC);
    EXPECT_TRUE(rises_after(timer.irq, 11));
}

TEST_F(DualTimerBench, OneShotFromZeroEndsAtOnce) {
    start(0, WIDE | ONE_SHOT);
    EXPECT_TRUE(rises_after(timer.irq, 1));
}

TEST_F(DualTimerBench, Prescales) {
    start(3, WIDE | BY_16);
    run(5);
    EXPECT_EQ(bus.read(VALUE), 3U);
    EXPECT_TRUE(rises_after(timer.irq, 3 * 16 - 5));
    bus.write(INTCLR, 0);
    start(3, WIDE | BY_256);
    EXPECT_TRUE(rises_after(timer.irq, 3 * 256));
}

TEST_F(DualTimerBench, ChangingThePrescalerDoesNotMakeTheCountJump) {
    start(1000, WIDE | BY_256);
    run(200);
    bus.write(CONTROL, ENABLE | WIDE);
    EXPECT_EQ(bus.read(VALUE), 1000U);
}

TEST_F(DualTimerBench, BackgroundLoadWaitsForTheNextPeriod) {
    start(50, WIDE | PERIODIC);
    bus.write(BGLOAD, 9);
    EXPECT_EQ(bus.read(LOAD), 9U);
    EXPECT_TRUE(rises_after(timer.irq, 50));
    bus.write(INTCLR, 0);
    EXPECT_TRUE(rises_after(timer.irq, 10));
}

TEST_F(DualTimerBench, MaskHidesButKeepsTheStatus) {
    start(5, WIDE);
    bus.write(CONTROL, ENABLE | WIDE);
    run(5);
    EXPECT_EQ(bus.read(RIS), 1U);
    EXPECT_EQ(bus.read(MIS), 0U);
    EXPECT_FALSE(timer.irq.read());
    bus.write(CONTROL, INTERRUPT);
    EXPECT_TRUE(timer.irq.read());
}

TEST_F(DualTimerBench, BothHalvesShareTheLine) {
    start(90, WIDE);
    start(30, WIDE, kSecondHalf);
    EXPECT_TRUE(rises_after(timer.irq, 30));
    EXPECT_EQ(bus.read(MIS), 0U);
    bus.write(kSecondHalf + INTCLR, 0);
    EXPECT_TRUE(rises_after(timer.irq, 60));
}

TEST_F(DualTimerBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds
