#include "a9_timer_bench.h"
#include "devices/a9_private_timers.h"

namespace twoworlds {

struct A9PrivateTimersBench : A9TimerBench {
    enum : uint8_t {
        LOAD = 0x00,
        COUNTER = 0x04,
        CONTROL = 0x08,
        STATUS = 0x0C,
        WATCHDOG = 0x20,
        RESET_STATUS = 0x30,
        DISABLE = 0x34
    };
    enum : uint8_t { RUN = 1, RELOAD = 2, INTERRUPT = 4, GUARD = 8 };

    A9PrivateTimersBench() { attach(timers); }

    void start(uint32_t base, uint32_t load, uint32_t control) {
        bus.write(base + LOAD, load);
        bus.write(base + CONTROL, RUN | control);
    }

    A9PrivateTimers timers{"timers", clock, scu};
};

TEST_F(A9PrivateTimersBench, ASingleShotStopsAtZero) {
    start(0, 100, INTERRUPT);
    EXPECT_TRUE(rises_after(timers.timer_irq[0], 100));
    bus.write(STATUS, 1);
    run(500);
    EXPECT_EQ(bus.read(COUNTER), 0U);
    EXPECT_FALSE(timers.timer_irq[0].read());
    bus.write(COUNTER, 7);
    EXPECT_TRUE(rises_after(timers.timer_irq[0], 7));
}

TEST_F(A9PrivateTimersBench, ThePeriodIsLoadPlusOneTicks) {
    start(0, 9, INTERRUPT | RELOAD | 4 << 8);
    EXPECT_TRUE(rises_after(timers.timer_irq[0], 45));
    run(50 * 1000 + 3);
    EXPECT_TRUE(nothing_scheduled());
    bus.write(STATUS, 1);
    EXPECT_TRUE(rises_after(timers.timer_irq[0], 47));
}

TEST_F(A9PrivateTimersBench, TheFlagCanBePolled) {
    start(0, 10, 0);
    run(10);
    EXPECT_EQ(bus.read(STATUS), 1U);
    EXPECT_FALSE(timers.timer_irq[0].read());
}

TEST_F(A9PrivateTimersBench, EachCpuHasItsOwnPair) {
    start(0, 30, INTERRUPT);
    bus.sideband.master = 1;
    start(0, 10, INTERRUPT);
    start(WATCHDOG, 20, INTERRUPT);
    EXPECT_TRUE(rises_after(timers.timer_irq[1], 10));
    EXPECT_TRUE(rises_after(timers.watchdog_irq[1], 10));
    EXPECT_TRUE(rises_after(timers.timer_irq[0], 10));
    EXPECT_FALSE(timers.watchdog_irq[0].read() || timers.reset_request[1].read());
}

TEST_F(A9PrivateTimersBench, OnlyItsLoadRegisterFeedsAWatchdog) {
    start(WATCHDOG, 100, GUARD | INTERRUPT | RELOAD);
    run(90);
    bus.write(WATCHDOG + LOAD, 100);
    run(90);
    bus.write(WATCHDOG + COUNTER, 100);
    EXPECT_TRUE(rises_after(timers.reset_request[0], 10));
    EXPECT_FALSE(timers.watchdog_irq[0].read());
    bus.write(WATCHDOG + LOAD, 100);
    EXPECT_EQ(bus.read(RESET_STATUS), 1U);
    EXPECT_TRUE(rises_after(timers.reset_request[0], 100));
    bus.write(RESET_STATUS, 1);
    EXPECT_FALSE(timers.reset_request[0].read());
}

TEST_F(A9PrivateTimersBench, OnlyTheTwoKeysInARowDisarmAWatchdog) {
    start(WATCHDOG, 100, GUARD);
    bus.write(DISABLE, 0x1234'5678);
    bus.write(WATCHDOG + CONTROL, RUN);
    bus.write(DISABLE, 0x8765'4321);
    EXPECT_EQ(bus.read(WATCHDOG + CONTROL), uint32_t{RUN | GUARD});
    bus.write(DISABLE, 0x1234'5678);
    bus.write(DISABLE, 0x8765'4321);
    run(200);
    EXPECT_EQ(bus.read(WATCHDOG + STATUS), 1U);
    EXPECT_FALSE(timers.reset_request[0].read());
}

TEST_F(A9PrivateTimersBench, FollowsItsClock) {
    start(0, 100, INTERRUPT);
    run(30);
    clock.set_period(kernel_time(), clock.period() / 4);
    EXPECT_TRUE(rises_after(timers.timer_irq[0], 70));
}

TEST_F(A9PrivateTimersBench, ObeysSnsac) { check_guarded(WATCHDOG + LOAD, 5); }

TEST_F(A9PrivateTimersBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds
