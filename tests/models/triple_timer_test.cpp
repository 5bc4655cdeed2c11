#include "bench.h"
#include "devices/triple_timer.h"

namespace twoworlds {

struct TripleTimerBench : DeviceBench {
    enum : uint8_t {
        CLOCK = 0x00,
        CONTROL = 0x0C,
        VALUE = 0x18,
        INTERVAL = 0x24,
        MATCH = 0x30,
        STATUS = 0x54,
        ENABLE = 0x60
    };
    enum : uint8_t { STOP = 1, INTERVALS = 2, DOWN = 4, MATCHES = 8, RESTART = 16 };
    enum : uint8_t { AT_INTERVAL = 1, AT_MATCH_1 = 2, AT_OVERFLOW = 16 };

    TripleTimerBench() { attach(timer); }

    TripleTimer timer{"timer", clock};
};

TEST_F(TripleTimerBench, RestsAfterReset) {
    run(10);
    EXPECT_EQ(bus.read(CONTROL), 0x21U);
    EXPECT_EQ(bus.read(VALUE), 0U);
}

TEST_F(TripleTimerBench, RunsFreeWithoutEvents) {
    bus.write(CLOCK, 10 << 1 | 1);
    bus.write(CONTROL, RESTART);
    run(2048 * 0x1'0005 + 2047);
    EXPECT_TRUE(nothing_scheduled());
    EXPECT_EQ(bus.read(CONTROL), 0U);
    EXPECT_EQ(bus.read(VALUE), 5U);
    EXPECT_EQ(bus.read(STATUS), uint32_t{AT_OVERFLOW});
}

TEST_F(TripleTimerBench, EachCounterInterruptsUntilItsStatusIsRead) {
    for (unsigned n = 0; n < 3; ++n) {
        bus.write(INTERVAL + 4 * n, 99 + 10 * n);
        bus.write(ENABLE + 4 * n, AT_INTERVAL);
        bus.write(CONTROL + 4 * n, INTERVALS | RESTART | (n == 1 ? DOWN : 0));
    }
    EXPECT_TRUE(rises_after(timer.irq[0], 100));
    EXPECT_TRUE(rises_after(timer.irq[1], 10));
    EXPECT_TRUE(rises_after(timer.irq[2], 10));
    EXPECT_EQ(bus.peek(STATUS), uint32_t{AT_INTERVAL});
    EXPECT_EQ(bus.read(STATUS), uint32_t{AT_INTERVAL});
    EXPECT_TRUE(rises_after(timer.irq[0], 80));
}

TEST_F(TripleTimerBench, StopsAndCarriesOn) {
    bus.write(MATCH, 100);
    bus.write(ENABLE, AT_MATCH_1);
    bus.write(CONTROL, MATCHES);
    run(30);
    bus.write(CONTROL, MATCHES | STOP);
    run(500);
    bus.write(CONTROL, MATCHES);
    run(30);
    clock.set_period(kernel_time(), clock.period() / 4);
    EXPECT_TRUE(rises_after(timer.irq[0], 40));
}

TEST_F(TripleTimerBench, ACountPastItsIntervalOverflowsFirst) {
    bus.write(CONTROL, 0);
    run(200);
    bus.write(INTERVAL, 99);
    bus.write(ENABLE, AT_INTERVAL);
    bus.write(CONTROL, INTERVALS);
    EXPECT_TRUE(rises_after(timer.irq[0], 0x1'0000 - 200 + 100));
    EXPECT_EQ(bus.read(STATUS), uint32_t{AT_INTERVAL | AT_OVERFLOW});
}

TEST_F(TripleTimerBench, SaysThatItHasNoExternalClock) {
    bus.write(CLOCK, 0x20);
    EXPECT_NE(bus.reply.unmodelled, nullptr);
    bus.write(CONTROL, 0);
    run(10);
    EXPECT_EQ(bus.read(VALUE), 0U);
}

TEST_F(TripleTimerBench, AgreesWithCountingEveryTick) {
    std::mt19937 random(4); // NOLINT(bugprone-random-generator-seed)
    uint16_t count = 0;
    for (unsigned step = 0; step < 400 && !HasFailure(); ++step) {
        const uint32_t control = random() & (INTERVALS | DOWN | MATCHES | RESTART);
        const uint16_t interval = random() % 40;
        const uint16_t top = (control & INTERVALS) != 0 ? interval : 0xFFFF;
        const bool down = (control & DOWN) != 0;
        std::array<uint16_t, 3> matches{};
        for (unsigned n = 0; n < 3; ++n) {
            matches[n] = random() % 60 - 10;
            bus.write(MATCH + 12 * n, matches[n]);
        }
        bus.write(INTERVAL, interval);
        bus.write(CONTROL, control);
        if ((control & RESTART) != 0) {
            count = down ? top : 0;
        }
        const unsigned ticks = 1 + random() % 100;
        uint32_t status = 0;
        for (unsigned tick = 0; tick < ticks; ++tick) {
            if (count == (down ? 0 : top)) {
                status |= (control & INTERVALS) != 0 ? AT_INTERVAL : AT_OVERFLOW;
                count = down ? top : 0;
            } else if (down) {
                --count;
            } else if (++count == 0) {
                status |= AT_OVERFLOW;
            }
            for (unsigned n = 0; n < 3; ++n) {
                status |= bit_if((control & MATCHES) != 0 && count == matches[n], 1 + n);
            }
        }
        const uint32_t enabled = random() % 32;
        bus.write(ENABLE, enabled);
        run(ticks);
        EXPECT_EQ(timer.irq[0].read(), (status & enabled) != 0) << "at step " << step;
        EXPECT_EQ(bus.read(VALUE), count) << "at step " << step;
        EXPECT_EQ(bus.read(STATUS), status) << "at step " << step;
    }
}

TEST_F(TripleTimerBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds
