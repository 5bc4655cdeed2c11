#include "bench.h"
#include "devices/cadence_watchdog.h"

namespace twoworlds {

struct CadenceWatchdogBench : DeviceBench {
    enum : uint8_t { MODE = 0x0, CONTROL = 0x4, RESTART = 0x8, STATUS = 0xC };
    enum : uint8_t { RUN = 1, RESET = 2, INTERRUPT = 4 };
    static constexpr uint32_t kModeKey = 0xABC << 12;
    static constexpr uint32_t kControlKey = 0x248 << 14;
    static constexpr uint32_t kRestartKey = 0x1999;
    static constexpr uint64_t kShortest = 8 * 0xFFF;

    CadenceWatchdogBench() { attach(watchdog); }

    void start(uint32_t mode, uint32_t control = 0) {
        bus.write(CONTROL, kControlKey | control);
        bus.write(MODE, kModeKey | RUN | mode);
        bus.write(RESTART, kRestartKey);
    }

    CadenceWatchdog watchdog{"watchdog", clock};
};

TEST_F(CadenceWatchdogBench, RestsAfterReset) {
    EXPECT_EQ(bus.read(MODE), 0x1C0U);
    EXPECT_EQ(bus.read(CONTROL), 0x3FFCU);
    EXPECT_EQ(bus.read(STATUS), 0U);
    EXPECT_TRUE(nothing_scheduled());
}

TEST_F(CadenceWatchdogBench, AsksForAResetUnlessRestarted) {
    start(RESET, 2 << 2 | 1);
    run(64 * 0x2FFF - 1);
    bus.write(RESTART, kRestartKey);
    EXPECT_TRUE(rises_after(watchdog.reset_request, 64 * 0x2FFF));
    EXPECT_FALSE(watchdog.irq.read());
    reset();
    EXPECT_FALSE(watchdog.reset_request.read());
}

TEST_F(CadenceWatchdogBench, PulsesItsInterruptOnceAndStaysAtZero) {
    start(INTERRUPT | 1 << 7);
    EXPECT_TRUE(rises_after(watchdog.irq, kShortest));
    run(7);
    EXPECT_TRUE(watchdog.irq.read());
    run(1);
    EXPECT_FALSE(watchdog.irq.read() || watchdog.reset_request.read());
    EXPECT_TRUE(nothing_scheduled());
    EXPECT_EQ(bus.read(STATUS), 1U);
    bus.write(RESTART, kRestartKey);
    EXPECT_EQ(bus.read(STATUS), 0U);
    EXPECT_TRUE(rises_after(watchdog.irq, kShortest));
}

TEST_F(CadenceWatchdogBench, IgnoresWritesWithoutTheirKeys) {
    start(RESET);
    run(100);
    bus.write(MODE, 0);
    bus.write(CONTROL, 0x3FFF);
    bus.write(RESTART, kRestartKey + 1);
    EXPECT_EQ(bus.read(MODE), uint32_t{RUN | RESET});
    clock.set_period(kernel_time(), clock.period() / 4);
    EXPECT_TRUE(rises_after(watchdog.reset_request, kShortest - 100));
}

TEST_F(CadenceWatchdogBench, SurvivesRandomTraffic) { check_random_traffic(); }

// Random values seldom hold a key.
TEST_F(CadenceWatchdogBench, SurvivesRandomTrafficWithKeys) {
    std::mt19937 random(5); // NOLINT(bugprone-random-generator-seed)
    unsigned expiries = 0;
    for (unsigned step = 0; step < 1000 && !HasFailure(); ++step) {
        const uint64_t deltas = sc_core::sc_delta_count();
        const std::array<uint32_t, 3> keys{kModeKey, kControlKey, kRestartKey};
        const unsigned n = random() % 3;
        bus.write(4 * n, keys[n] | (n == 2 ? 0 : random() % 0x200));
        run(1 + (random() >> random() % 32));
        const uint32_t expired = bus.read(STATUS);
        EXPECT_TRUE(expired != 0 || !watchdog.reset_request.read()) << "at step " << step;
        EXPECT_LT(sc_core::sc_delta_count() - deltas, 100U) << "at step " << step;
        expiries += expired;
    }
    EXPECT_GT(expiries, 10U);
}

} // namespace twoworlds
