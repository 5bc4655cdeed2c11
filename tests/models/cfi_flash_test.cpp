#include "bench.h"
#include "memory/cfi_flash.h"

namespace twoworlds {

struct CfiBench : Bench {
    static constexpr uint32_t kBlock = CfiFlash::kBlock;
    static constexpr uint32_t kReady = 0x80'0080;

    CfiBench() { bus.socket.bind(flash.socket); }

    void command(uint32_t code, uint32_t address = 0) { bus.write(address, code * 0x1'0001); }

    // Returns the status that it ends with.
    uint32_t operate(uint32_t address, uint32_t code, uint32_t second) {
        command(code, address);
        bus.write(address, second);
        run(1000);
        const uint32_t status = bus.read(address);
        command(0x50);
        command(0xFF);
        return status;
    }

    CfiFlash flash{"flash", {4 * kBlock, 10 * clock.period(), 1000 * clock.period()}};
    Probe bus{"bus"};
};

TEST_F(CfiBench, ProgramsZerosAndErasesBlocks) {
    EXPECT_EQ(bus.read(kBlock), ~0U);
    EXPECT_EQ(operate(kBlock, 0x40, 0x1234'56F8), kReady);
    operate(kBlock, 0x10, 0xFFFF'FF7F);
    operate(kBlock - 4, 0x40, 0);
    EXPECT_EQ(bus.read(kBlock), 0x1234'5678U);
    EXPECT_EQ(operate(2 * kBlock - 4, 0x20, 0xD0), kReady);
    EXPECT_EQ(bus.read(kBlock), ~0U);
    EXPECT_EQ(bus.read(kBlock - 4), 0U);
}

TEST_F(CfiBench, IsBusyForItsTimeWithNothingScheduled) {
    for (const auto& [code, cycles] : {std::pair{0x40, 10}, {0x20, 1000}}) {
        command(code);
        command(0xD0);
        EXPECT_TRUE(nothing_scheduled());
        run(cycles - 1);
        command(0xFF);
        EXPECT_EQ(bus.read(0), 0U);
        run(1);
        EXPECT_EQ(bus.read(0), kReady);
    }
}

TEST_F(CfiBench, ReportsLockedBlocksAndBadSequences) {
    operate(0, 0x60, 1);
    EXPECT_EQ(operate(4, 0x40, 0), 0x92'0092U);
    EXPECT_EQ(operate(4, 0x20, 0xD0), 0xA2'00A2U);
    EXPECT_EQ(operate(kBlock, 0x20, 0), 0xB0'00B0U);
    EXPECT_EQ(bus.read(4), ~0U);
    command(0x90);
    EXPECT_EQ(bus.read(8), 0x1'0001U);
    operate(0, 0x60, 0xD0);
    EXPECT_EQ(operate(4, 0x40, 0), kReady);
    command(0xE8);
    EXPECT_STREQ(bus.reply.unmodelled, "flash");
}

TEST_F(CfiBench, OnlyAResetUndoesALockDown) {
    for (const uint32_t second : {0x2F, 0x01, 0xD0}) {
        EXPECT_EQ(operate(0, 0x60, second), kReady);
    }
    EXPECT_EQ(operate(4, 0x40, 0), 0x92'0092U);
    command(0x90);
    EXPECT_EQ(bus.read(8), 0x3'0003U);
    flash.reset();
    EXPECT_EQ(operate(4, 0x40, 0), kReady);
}

TEST_F(CfiBench, DescribesItself) {
    command(0x98);
    EXPECT_EQ(bus.read(4 * 0x10), 'Q' * 0x1'0001U);
    EXPECT_EQ(2U << bus.read(4 * 0x27, 1), 4 * kBlock);
    EXPECT_EQ(bus.read(4 * 0x2D, 1), 3U);
    EXPECT_EQ(bus.read(4 * 0x30, 1) << 17, kBlock);
}

TEST_F(CfiBench, GivesDmiForReadsWhileItShowsItsArray) {
    uint32_t word = 42;
    bus.debug(tlm::TLM_WRITE_COMMAND, kBlock, &word, 4);
    ASSERT_TRUE(bus.request_dmi(kBlock + 8));
    EXPECT_EQ(bus.dmi_range(), Probe::Range(kBlock, 2 * kBlock - 1));
    EXPECT_EQ(*bus.dmi.get_dmi_ptr(), 42);
    EXPECT_FALSE(bus.dmi.is_write_allowed());
    command(0x70);
    EXPECT_EQ(bus.invalidated.size(), 1U);
    EXPECT_FALSE(bus.request_dmi(kBlock));
    EXPECT_EQ(bus.peek(kBlock), kReady);
    flash.reset();
    EXPECT_EQ(bus.invalidated.size(), 2U);
    EXPECT_EQ(bus.read(kBlock), 42U);
}

TEST_F(CfiBench, SurvivesRandomTraffic) {
    constexpr std::array<uint8_t, 9> kCodes{0xFF, 0x70, 0x90, 0x98, 0x40, 0x20, 0x60, 0xD0, 1};
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    std::array<uint8_t, 16> data{};
    for (unsigned step = 0; step < 1000; ++step) {
        data.fill(kCodes[random() % kCodes.size()]);
        const uint32_t address = (1 + random() % 4) * kBlock - random() % 24;
        const unsigned length = 1 + random() % data.size();
        bus.send(step % 3 != 0 ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND, address,
                 data.data(), length);
        ASSERT_EQ(bus.ok(), address + length <= 4 * kBlock);
        run(1 + random() % 500);
    }
}

} // namespace twoworlds
