#include "bench.h"
#include "devices/scu.h"

namespace twoworlds {

struct ScuBench : DeviceBench {
    enum : uint8_t {
        CONTROL = 0x00,
        CONFIGURATION = 0x04,
        POWER = 0x08,
        INVALIDATE = 0x0C,
        START = 0x40,
        END = 0x44,
        SAC = 0x50,
        SNSAC = 0x54
    };

    ScuBench() { attach(scu); }

    Scu scu{"scu"};
};

TEST_F(ScuBench, DescribesItsCpus) {
    EXPECT_EQ(bus.read(CONFIGURATION), 0x501U);
    scu.smp = [](unsigned cpu) { return cpu == 1; };
    bus.sideband.secure = false;
    EXPECT_EQ(bus.read(CONFIGURATION), 0x521U);
}

TEST_F(ScuBench, KeepsAPowerStatusByteForEachCpu) {
    bus.write(POWER, 2, 1);
    bus.write(POWER + 1, 0xFF, 1);
    EXPECT_EQ(bus.read(POWER), 0x0302U);
}

TEST_F(ScuBench, FiltersWholeMegabytesFromTheStartUpToTheEnd) {
    EXPECT_FALSE(scu.filter_covers(0x000F'FFFF));
    EXPECT_TRUE(scu.filter_covers(0x0010'0000));
    bus.write(START, 0xF'FFFF);
    bus.write(END, 0x4000'0000);
    EXPECT_TRUE(scu.filter_covers(0));
    EXPECT_TRUE(scu.filter_covers(0x3FFF'FFFF));
    EXPECT_FALSE(scu.filter_covers(0x4000'0000));
    bus.write(CONTROL, 0);
    EXPECT_FALSE(scu.filter_covers(0));
}

TEST_F(ScuBench, TellsOfChangesOnceTheyHold) {
    std::vector<bool> seen;
    scu.on_change = [&] { seen.push_back(scu.enabled()); };
    bus.write(CONTROL, 3);
    bus.write(CONTROL, 3);
    bus.write(START, 0);
    reset();
    EXPECT_EQ(seen, (std::vector<bool>{true, true, false}));
}

TEST_F(ScuBench, SacLocksACpuOut) {
    bus.write(SAC, 2);
    for (const uint32_t offset : {CONTROL, SAC, SNSAC}) {
        const uint32_t before = bus.read(offset);
        bus.write(offset, 0xF);
        EXPECT_STREQ(bus.reply.refusal.register_name, "SAC");
        EXPECT_EQ(bus.read(offset), before);
    }
    bus.sideband.master = 1;
    bus.write(CONTROL, 1);
    EXPECT_TRUE(scu.enabled());
}

TEST_F(ScuBench, SnsacOpensTheRegistersButNeverItself) {
    bus.write(SNSAC, 2);
    bus.sideband.secure = false;
    bus.write(CONTROL, 1);
    EXPECT_TRUE(bus.ok());
    EXPECT_STREQ(bus.reply.refusal.register_name, "SNSAC");
    EXPECT_FALSE(scu.enabled());
    bus.sideband.master = 1;
    bus.write(CONTROL, 1);
    EXPECT_TRUE(scu.enabled());
    bus.write(INVALIDATE, 0xFFFF);
    EXPECT_TRUE(bus.reply.refusal);
    bus.write(SNSAC, 0xFFF);
    EXPECT_EQ(bus.read(SNSAC), 2U);
}

TEST_F(ScuBench, OtherMastersAreRefused) {
    bus.sideband.master = 2;
    bus.write(CONTROL, 1);
    EXPECT_FALSE(scu.enabled());
    EXPECT_EQ(bus.read(CONFIGURATION), 0U);
}

TEST_F(ScuBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds
