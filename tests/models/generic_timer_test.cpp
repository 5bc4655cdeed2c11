#include "bench.h"
#include "devices/timer_frames.h"

namespace twoworlds {

// `bus` is on the second timer frame.
struct TimerFramesBench : DeviceBench {
    enum : uint8_t { CNTFRQ = 0x10, CVAL = 0x20, TVAL = 0x28, CTL = 0x2C, NSAR = 4, ACR1 = 0x44 };

    TimerFramesBench() {
        attach(frame);
        counter.socket.bind(counter_frame.socket);
        reader.socket.bind(read_frame.socket);
        rights.socket.bind(control_frame.socket);
    }

    void SetUp() override {
        DeviceBench::SetUp();
        rights.write(ACR1, 0x3F);
    }

    SystemCount count{50'000'000};
    CounterControlFrame counter_frame{"counter_frame", count, 50'000'000};
    CounterReadFrame read_frame{"read_frame", count};
    TimerControlFrame control_frame{"control_frame"};
    TimerFrame frame{"frame", count, control_frame, 1};
    Probe counter{"counter"};
    Probe reader{"reader"};
    Probe rights{"rights"};
};

TEST_F(TimerFramesBench, TheCountRunsFromResetAndCanBeStoppedAndSet) {
    EXPECT_EQ(counter.read(0x20), 50'000'000U);
    run(7);
    counter.write(0, 0);
    run(100);
    EXPECT_EQ(reader.read(0), 7U);
    counter.write(0x8, ~0U);
    counter.write(0xC, 5);
    counter.write(0, 1);
    run(3);
    EXPECT_EQ((std::array{reader.read(0), reader.read(4), bus.read(0), bus.read(4)}),
              (std::array{2U, 6U, 2U, 6U}));
    counter_frame.reset();
    EXPECT_EQ(reader.read(4), 0U);
}

TEST_F(TimerFramesBench, InterruptsWhenTheCountIsReached) {
    run(5);
    bus.write(TVAL, 100);
    bus.write(CTL, 1);
    EXPECT_EQ(bus.read(CVAL), 105U);
    EXPECT_TRUE(rises_after(frame.irq, 100));
    bus.write(CTL, 3);
    EXPECT_FALSE(frame.irq.read());
    EXPECT_EQ(bus.read(CTL), 7U);
    bus.write(CVAL + 4, 1);
    bus.write(CTL, 1);
    counter.write(0x8, 95);
    counter.write(0xC, 1);
    EXPECT_TRUE(rises_after(frame.irq, 10));
}

TEST_F(TimerFramesBench, ShowsWhatItsControlFrameAllows) {
    rights.write(0, 1234);
    bus.sideband.secure = rights.sideband.secure = false;
    EXPECT_EQ(bus.read(CNTFRQ), 0U);
    EXPECT_STREQ(bus.reply.refusal.register_name, "CNTNSAR");
    for (const uint32_t offset : {NSAR, ACR1}) {
        rights.write(offset, 2);
        EXPECT_TRUE(rights.reply.refusal);
    }
    rights.sideband.secure = true;
    rights.write(NSAR, 2);
    rights.sideband.secure = false;
    rights.write(ACR1, 0x1F);
    EXPECT_EQ(bus.read(CNTFRQ), 1234U);
    bus.write(CTL, 1);
    EXPECT_STREQ(bus.reply.refusal.register_name, "CNTACR1");
    EXPECT_FALSE(frame.irq.read());
}

TEST_F(TimerFramesBench, ItsLineFollowsItsStatusUnderRandomTraffic) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    for (unsigned step = 0; step < 2000; ++step) {
        const uint32_t value = random() % 2 != 0 ? random() % 64 : -(random() % 64);
        if (step % 4 == 0) {
            counter.write(4 * (random() % 4), value);
        } else {
            bus.write(CVAL + 4 * (random() % 4), value);
        }
        run(1 + random() % 40);
        ASSERT_EQ(frame.irq.read(), bus.read(CTL) == 5) << "at step " << step;
    }
}

} // namespace twoworlds
