#include "a9_timer_bench.h"
#include "devices/a9_global_timer.h"

namespace twoworlds {

struct A9GlobalTimerBench : A9TimerBench {
    enum : uint8_t {
        LOW = 0x00,
        HIGH = 0x04,
        CONTROL = 0x08,
        STATUS = 0x0C,
        COMPARE = 0x10,
        COMPARE_HIGH = 0x14,
        STEP = 0x18
    };
    enum : uint8_t { RUN = 1, INTERRUPT = 6, REPEAT = 8 };

    A9GlobalTimerBench() { attach(timer); }

    A9GlobalTimer timer{"timer", clock, scu};
};

TEST_F(A9GlobalTimerBench, CountsIn64BitsWithoutEvents) {
    bus.write(LOW, 0xFFFF'FFF0);
    bus.write(CONTROL, RUN | 2 << 8);
    run(3 * 0x20 + 2);
    EXPECT_TRUE(nothing_scheduled());
    bus.sideband.master = 1;
    bus.write(LOW, 0);
    EXPECT_EQ(bus.read(LOW), 0x10U);
    EXPECT_EQ(bus.read(HIGH), 1U);
}

TEST_F(A9GlobalTimerBench, EachCpuHasAComparator) {
    for (const unsigned cpu : {0, 1}) {
        bus.sideband.master = cpu;
        EXPECT_EQ(bus.read(CONTROL), cpu == 0 ? 0U : uint32_t{RUN});
        bus.write(COMPARE, 100 - 60 * cpu);
        bus.write(CONTROL, RUN | INTERRUPT);
    }
    EXPECT_TRUE(rises_after(timer.irq[1], 40));
    EXPECT_TRUE(rises_after(timer.irq[0], 60));
    bus.write(STATUS, 1);
    EXPECT_TRUE(timer.irq[0].read());
    EXPECT_TRUE(rises_after(timer.irq[1], 1)) << "the count is still past the comparator";
}

TEST_F(A9GlobalTimerBench, RepeatsWithoutDrift) {
    bus.write(COMPARE, 100);
    bus.write(STEP, 50);
    bus.write(CONTROL, RUN | INTERRUPT | REPEAT);
    run(100 + 1000 * 50 + 20);
    EXPECT_TRUE(nothing_scheduled());
    bus.write(STATUS, 1);
    EXPECT_TRUE(rises_after(timer.irq[0], 30));
}

TEST_F(A9GlobalTimerBench, ALateComparatorCatchesUpOneStepATick) {
    bus.write(LOW, 1000);
    bus.write(STEP, 11);
    bus.write(CONTROL, RUN | INTERRUPT | REPEAT);
    uint32_t expected = 0;
    for (uint32_t count = 1001; count < 1200; ++count) {
        expected += count >= expected ? 11 : 0;
        if (count % 40 == 0) {
            run(40);
            EXPECT_EQ(bus.read(COMPARE), expected);
        }
    }
}

TEST_F(A9GlobalTimerBench, ADistantComparatorSchedulesNothing) {
    bus.write(COMPARE_HIGH, ~0U);
    bus.write(CONTROL, RUN | INTERRUPT | 0xFF00);
    EXPECT_TRUE(nothing_scheduled());
}

TEST_F(A9GlobalTimerBench, FollowsItsClock) {
    bus.write(COMPARE, 100);
    bus.write(CONTROL, RUN | INTERRUPT);
    run(30);
    clock.set_period(kernel_time(), clock.period() / 4);
    EXPECT_TRUE(rises_after(timer.irq[0], 70));
}

TEST_F(A9GlobalTimerBench, ObeysSnsac) { check_guarded(LOW, 9); }

TEST_F(A9GlobalTimerBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds
