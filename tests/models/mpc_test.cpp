#include "bench.h"
#include "devices/mpc.h"
#include "memory/ram.h"

namespace twoworlds {

struct MpcBench : DeviceBench {
    enum : uint8_t {
        CTRL = 0,
        BLK_MAX = 0x10,
        BLK_CFG = 0x14,
        BLK_IDX = 0x18,
        BLK_LUT = 0x1C,
        INT_STAT = 0x20,
        INT_CLEAR = 0x24,
        INT_EN = 0x28,
        INT_INFO1 = 0x2C,
        INT_INFO2 = 0x30,
        INT_SET = 0x34
    };
    enum : uint32_t { BUS_ERROR = bit(4), GATE = bit(6), GATED = bit(7), LOCK = bit(31) };
    static constexpr uint32_t kBase = 0x2000'0000;
    static constexpr uint32_t kBlock = 0x2000;

    explicit MpcBench(uint32_t size = 256 * kBlock)
        : mpc("mpc", kBase, size, kBlock), ram("ram", size) {
        attach(mpc);
        memory.socket.bind(mpc.filter.in);
        mpc.filter.out.bind(ram.socket);
    }

    void set_lut(uint32_t index, uint32_t word) {
        bus.write(BLK_IDX, index);
        bus.write(BLK_LUT, word);
    }

    bool passes(uint32_t address, bool secure) {
        memory.sideband.secure = secure;
        memory.read(address);
        return !memory.reply.refusal;
    }

    Mpc mpc;
    Ram ram;
    Probe memory{"memory"};
};

TEST_F(MpcBench, DescribesItself) {
    EXPECT_EQ(part_number(), 0x60'B8'1BU);
    EXPECT_EQ(bus.read(BLK_MAX), 7U); // the highest index, not the count
    EXPECT_EQ(bus.read(BLK_CFG), 8U);
    EXPECT_EQ(bus.read(CTRL), 0x100U);
}

TEST_F(MpcBench, PassesOnlyTheSecurityOfTheBlock) {
    set_lut(1, bit(2));
    for (const uint32_t address : {0U, 34 * kBlock - 4, 35 * kBlock}) {
        EXPECT_TRUE(passes(address, true));
        EXPECT_FALSE(passes(address, false));
    }
    for (const uint32_t address : {34 * kBlock, 35 * kBlock - 4}) {
        EXPECT_TRUE(passes(address, false));
        EXPECT_FALSE(passes(address, true));
    }
    EXPECT_STREQ(memory.reply.refusal.unit, "mpc");
    EXPECT_STREQ(memory.reply.refusal.register_name, "BLK_LUT");
    EXPECT_EQ(memory.reply.refusal.register_value, bit(2));
}

TEST_F(MpcBench, RefusesQuietlyOrWithABusError) {
    memory.write(0, 42);
    memory.sideband.secure = false;
    memory.write(0, 7);
    EXPECT_EQ(memory.read(0), 0U);
    EXPECT_TRUE(memory.ok());
    bus.write(CTRL, BUS_ERROR);
    memory.write(0, 7);
    EXPECT_FALSE(memory.ok());
    memory.sideband.secure = true;
    EXPECT_EQ(memory.read(0), 42U);
}

TEST_F(MpcBench, RefusesABurstThatRunsIntoAnotherWorld) {
    set_lut(0, bit(1));
    memory.write(kBlock - 2, ~0U);
    EXPECT_TRUE(memory.reply.refusal);
    EXPECT_EQ(memory.read(kBlock - 4), 0U);
}

TEST_F(MpcBench, WordAccessesAdvanceTheIndexAndWrap) {
    set_lut(7, 0x77);
    bus.write(BLK_LUT, 0x11);
    EXPECT_EQ(bus.read(BLK_IDX), 1U);
    bus.write(BLK_IDX, 7);
    EXPECT_EQ(bus.peek(BLK_LUT), 0x77U);
    EXPECT_EQ(bus.read(BLK_LUT), 0x77U);
    EXPECT_EQ(bus.read(BLK_LUT), 0x11U);
    bus.write(CTRL, 0);
    bus.read(BLK_LUT);
    EXPECT_EQ(bus.read(BLK_IDX), 1U);
}

TEST_F(MpcBench, NarrowAccessesKeepTheIndexAndTheOtherBlocks) {
    set_lut(2, 0x1122'3344);
    bus.write(BLK_IDX, 2);
    bus.write(BLK_LUT + 1, 0xFF, 1);
    EXPECT_EQ(bus.read(BLK_LUT + 2, 2), 0x1122U);
    EXPECT_EQ(bus.read(BLK_LUT), 0x1122'FF44U);
}

TEST_F(MpcBench, LockHoldsUntilReset) {
    set_lut(0, 1);
    bus.write(CTRL, LOCK);
    bus.write(CTRL, BUS_ERROR);
    bus.write(INT_EN, 0);
    set_lut(0, 0);
    EXPECT_EQ(bus.read(CTRL), 0U + LOCK);
    EXPECT_EQ(bus.read(INT_EN), 1U);
    EXPECT_TRUE(passes(0, false));
    reset();
    EXPECT_FALSE(passes(0, false));
    set_lut(0, 1);
    EXPECT_TRUE(passes(0, false));
}

TEST_F(MpcBench, AcknowledgesGating) {
    bus.write(CTRL, GATE);
    EXPECT_EQ(bus.read(CTRL), 0U + GATE + GATED);
    bus.write(CTRL, GATED);
    EXPECT_EQ(bus.read(CTRL), 0U);
}

TEST_F(MpcBench, RecordsTheFirstViolationUntilCleared) {
    set_lut(0, bit(1));
    memory.sideband.master = 1;
    passes(0x40, false);
    passes(kBlock, true);
    EXPECT_TRUE(mpc.irq.read());
    EXPECT_EQ(bus.read(INT_INFO1), kBase + 0x40);
    EXPECT_EQ(bus.read(INT_INFO2), bit(16) | 1);
    bus.write(INT_CLEAR, 1);
    EXPECT_FALSE(mpc.irq.read());
    passes(kBlock, true);
    EXPECT_EQ(bus.read(INT_INFO1), kBase + kBlock);
    EXPECT_EQ(bus.read(INT_INFO2), bit(17) | 1);
}

TEST_F(MpcBench, InterruptCanBeSetAndMasked) {
    bus.write(INT_SET, 1);
    EXPECT_TRUE(mpc.irq.read());
    bus.write(INT_EN, 0);
    EXPECT_FALSE(mpc.irq.read());
    EXPECT_EQ(bus.read(INT_STAT), 1U);
}

TEST_F(MpcBench, NonSecureTransfersCannotConfigureIt) {
    bus.sideband.secure = false;
    set_lut(0, ~0U);
    EXPECT_FALSE(passes(0, false));
}

TEST_F(MpcBench, DmiCoversOneRunOfLikeBlocks) {
    set_lut(0, bit(30) | bit(31));
    set_lut(1, bit(0));
    const Probe::Range open{30 * kBlock, 33 * kBlock - 1};
    memory.sideband.secure = false;
    memory.write(30 * kBlock, 42);
    ASSERT_TRUE(memory.request_dmi(31 * kBlock));
    EXPECT_EQ(memory.dmi_range(), open);
    EXPECT_EQ(*memory.dmi.get_dmi_ptr(), 42);
    memory.sideband.secure = true;
    EXPECT_FALSE(memory.request_dmi(31 * kBlock));
    EXPECT_EQ(memory.dmi_range(), open);
    EXPECT_FALSE(mpc.irq.read());
}

TEST_F(MpcBench, ChangingItsMindInvalidatesDmi) {
    set_lut(0, 1);
    EXPECT_EQ(memory.invalidated.size(), 1U);
    reset();
    EXPECT_EQ(memory.invalidated.size(), 2U);
}

TEST_F(MpcBench, StopsADebuggerSilentlyButNotABackdoor) {
    memory.write(0, 42);
    memory.sideband.secure = false;
    uint32_t value = 0;
    EXPECT_EQ(memory.debug(tlm::TLM_READ_COMMAND, 0, &value, 4), 0U);
    EXPECT_EQ(bus.read(INT_STAT), 0U);
    memory.sideband.backdoor = Backdoor::AsMapped;
    EXPECT_EQ(memory.peek(0), 42U);
}

TEST_F(MpcBench, SurvivesRandomTraffic) { check_random_traffic(); }

struct SmallMpcBench : MpcBench {
    SmallMpcBench() : MpcBench(kBlock / 2) {}
};

TEST_F(SmallMpcBench, GuardsAMemorySmallerThanABlock) {
    EXPECT_EQ(bus.read(BLK_MAX), 0U);
    EXPECT_FALSE(passes(0, false));
    set_lut(0, 1);
    EXPECT_TRUE(passes(kBlock / 2 - 4, false));
}

} // namespace twoworlds
