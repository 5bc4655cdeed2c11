#include "bench.h"
#include "musca_a/gp_timer.h"

namespace twoworlds::musca_a {

struct GpTimerBench : DeviceBench {
    enum : uint8_t {
        RESET = 0,
        ENABLE = 4,
        CLEAR = 8,
        ALARM0 = 0x10,
        ALARM1 = 0x14,
        RAW = 0x18,
        COUNTER = 0x1C
    };

    GpTimerBench() { attach(timer); }

    GpTimer timer{"timer", clock};
};

TEST_F(GpTimerBench, CountsUpUnlessHeldAtOne) {
    run(10);
    EXPECT_EQ(bus.read(COUNTER), 11U);
    bus.write(RESET, 1);
    run(10);
    EXPECT_EQ(bus.read(COUNTER), 1U);
    bus.write(RESET, 0);
    run(3);
    EXPECT_EQ(bus.read(COUNTER), 4U);
}

TEST_F(GpTimerBench, EachAlarmHasItsLine) {
    bus.write(ALARM0, 51);
    bus.write(ALARM1, 21);
    bus.write(ENABLE, 3);
    EXPECT_TRUE(rises_after(timer.alarm_irq[1], 20));
    EXPECT_TRUE(timer.combined_irq.read());
    EXPECT_EQ(bus.read(RAW), 0b110U);
    EXPECT_TRUE(rises_after(timer.alarm_irq[0], 30));
    EXPECT_TRUE(nothing_scheduled());
}

TEST_F(GpTimerBench, MaskedAlarmShowsOnlyInTheRawStatus) {
    bus.write(ALARM0, 5);
    run(100);
    EXPECT_EQ(bus.read(RAW), 0b101U);
    EXPECT_FALSE(timer.combined_irq.read());
}

TEST_F(GpTimerBench, ClearIsALevel) {
    bus.write(ENABLE, 1);
    bus.write(ALARM0, 5);
    run(9);
    bus.write(CLEAR, 1);
    bus.write(ALARM0, 15);
    run(10);
    EXPECT_EQ(bus.read(CLEAR), 1U);
    EXPECT_EQ(bus.read(RAW), 0U);
    bus.write(ALARM0, 25);
    bus.write(CLEAR, 0);
    EXPECT_TRUE(rises_after(timer.alarm_irq[0], 5));
}

TEST_F(GpTimerBench, AlarmInThePastWaitsForTheWrap) {
    run(9);
    bus.write(ALARM0, 4);
    bus.write(ENABLE, 1);
    EXPECT_TRUE(rises_after(timer.alarm_irq[0], (1ULL << 32) - 6));
    EXPECT_EQ(bus.read(COUNTER), 4U);
}

TEST_F(GpTimerBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds::musca_a
