#include "bench.h"
#include "devices/watchdog.h"

namespace twoworlds {

struct WatchdogBench : DeviceBench {
    enum : uint16_t {
        LOAD = 0,
        VALUE = 4,
        CONTROL = 8,
        INTCLR = 0xC,
        RIS = 0x10,
        MIS = 0x14,
        LOCK = 0xC00
    };
    enum : uint8_t { INTERRUPT = 1, RESET = 2 };

    WatchdogBench() { attach(watchdog); }

    void start(uint32_t control) {
        bus.write(LOAD, 100);
        bus.write(CONTROL, control);
    }

    Watchdog watchdog{"watchdog", clock};
};

TEST_F(WatchdogBench, RestsAfterReset) {
    run(10);
    EXPECT_EQ(part_number(), 0x24'B8'1BU);
    EXPECT_EQ(bus.read(LOAD), ~0U);
    EXPECT_EQ(bus.read(VALUE), ~0U);
}

TEST_F(WatchdogBench, InterruptsAndThenResets) {
    start(INTERRUPT | RESET);
    EXPECT_TRUE(rises_after(watchdog.irq, 100));
    EXPECT_TRUE(rises_after(watchdog.reset_request, 101));
    reset();
    EXPECT_FALSE(watchdog.irq.read());
    EXPECT_FALSE(watchdog.reset_request.read());
}

TEST_F(WatchdogBench, ClearingTheInterruptStartsOver) {
    start(INTERRUPT | RESET);
    run(150);
    bus.write(INTCLR, 0);
    EXPECT_TRUE(rises_after(watchdog.irq, 100));
    EXPECT_FALSE(watchdog.reset_request.read());
}

TEST_F(WatchdogBench, ResetsOnlyAtAnExpiryAfterBeingAllowedTo) {
    start(INTERRUPT);
    run(100 + 5 * 101 + 1);
    EXPECT_TRUE(nothing_scheduled());
    bus.write(CONTROL, INTERRUPT | RESET);
    EXPECT_TRUE(rises_after(watchdog.reset_request, 100));
}

TEST_F(WatchdogBench, DisablingMasksTheInterrupt) {
    start(INTERRUPT);
    run(100);
    bus.write(CONTROL, 0);
    EXPECT_EQ(bus.read(RIS), 1U);
    EXPECT_EQ(bus.read(MIS), 0U);
    EXPECT_FALSE(watchdog.irq.read());
}

TEST_F(WatchdogBench, LockShieldsEveryOtherRegister) {
    start(INTERRUPT);
    bus.write(LOCK, 0);
    EXPECT_EQ(bus.read(LOCK), 1U);
    run(40);
    bus.write(LOAD, 5000);
    bus.write(INTCLR, 1);
    bus.write(CONTROL, 0);
    EXPECT_TRUE(rises_after(watchdog.irq, 60));
    bus.write(LOCK, 0x1ACC'E551);
    bus.write(INTCLR, 1);
    EXPECT_FALSE(watchdog.irq.read());
}

TEST_F(WatchdogBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds
