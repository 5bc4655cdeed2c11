#include "bench.h"
#include "musca_a/qspi.h"

namespace twoworlds::musca_a {

struct QspiBench : DeviceBench {
    enum : uint8_t {
        CFG = 0,
        READ_INSTRUCTION = 4,
        REMAP = 0x24,
        COMMAND = 0x90,
        ADDRESS = 0x94,
        READ_DATA = 0xA0,
        WRITE_DATA = 0xA8
    };
    static constexpr uint32_t kFlash = 0x10'0000;
    static constexpr uint32_t kWindow = 0x4'0000;
    static constexpr uint32_t kWithAddress = bit(19) | 2 << 16;
    static constexpr uint64_t kErased = ~0ULL;

    QspiBench() {
        attach(qspi);
        window.socket.bind(qspi.direct);
    }

    static uint32_t reading(uint32_t bytes) { return bit(23) | (bytes - 1) << 20; }
    static uint32_t writing(uint32_t bytes) { return bit(15) | (bytes - 1) << 12; }

    // As Trusted Firmware-M does: set up, then go, then poll.
    uint64_t command(uint32_t opcode, uint32_t shape = 0, uint32_t address = 0, uint64_t data = 0) {
        bus.write(ADDRESS, address);
        bus.write(WRITE_DATA, data);
        bus.write(WRITE_DATA + 4, data >> 32);
        bus.write(COMMAND, opcode << 24 | shape);
        bus.write(COMMAND, bus.read(COMMAND) | 1);
        EXPECT_EQ(bus.peek(COMMAND) & 3, 0U);
        return uint64_t{bus.peek(READ_DATA + 4)} << 32 | bus.peek(READ_DATA);
    }

    uint64_t fast_read(uint32_t address) {
        return command(0x0B, kWithAddress | reading(8) | 8 << 7, address);
    }

    void program(uint32_t address, uint64_t data, uint32_t bytes = 8) {
        command(0x06);
        command(0x02, kWithAddress | writing(bytes), address, data);
        EXPECT_EQ(command(0x70, reading(1)), 0x80U);
    }

    Slave timing{"flash", nullptr, &clock, 16, 44};
    Qspi qspi{"qspi", kFlash, kWindow, timing};
    Probe window{"window"};
};

TEST_F(QspiBench, IsAlwaysIdle) {
    bus.write(CFG, 0);
    EXPECT_EQ(bus.read(CFG), bit(31));
}

TEST_F(QspiBench, ProgrammingOnlyClearsBits) {
    EXPECT_EQ(fast_read(0x8'0000), kErased);
    program(0x8'0000, 0x1122'3344'5566'7788);
    program(0x8'0000, 0x0F, 1);
    EXPECT_EQ(fast_read(0x8'0000), 0x1122'3344'5566'7708U);
    EXPECT_EQ(command(0x03, kWithAddress | reading(3), 0x8'0002), 0x44'5566U);
}

TEST_F(QspiBench, ProgrammingWrapsInItsPage) {
    program(0x1FC, 0x1122'3344'5566'7788);
    EXPECT_EQ(window.read(0x1FC), 0x5566'7788U);
    EXPECT_EQ(window.read(0x100), 0x1122'3344U);
    EXPECT_EQ(window.read(0x200), ~0U);
}

TEST_F(QspiBench, EachChangeNeedsItsOwnWriteEnable) {
    program(0, 0);
    command(0x02, kWithAddress | writing(8), 8, 0);
    command(0x20, kWithAddress, 0);
    command(0x06);
    EXPECT_EQ(command(0x05, reading(1)), 2U);
    command(0x04);
    command(0xC7);
    EXPECT_EQ(fast_read(4), 0xFFFF'FFFF'0000'0000U);
}

TEST_F(QspiBench, ErasesAlignedSectors) {
    for (const auto& [opcode, size] :
         {std::pair{0x20U, 0x1000U}, {0x52U, 0x8000U}, {0xD8U, 0x1'0000U}}) {
        for (const uint32_t address : {size - 4, size, 2 * size - 4, 2 * size}) {
            program(address, 0, 4);
        }
        command(0x06);
        command(opcode, kWithAddress, size + 0x123);
        EXPECT_EQ(fast_read(size - 4), 0xFFFF'FFFF'0000'0000U);
        EXPECT_EQ(fast_read(2 * size - 4), 0xFFFF'FFFFU);
    }
    command(0x06);
    command(0xC7);
    EXPECT_EQ(fast_read(0x2'0000), kErased);
}

TEST_F(QspiBench, KeepsBothConfigurationBytes) {
    command(0x06);
    command(0x81, writing(1), 0, 0x8B);
    command(0x06);
    command(0x61, writing(1), 0, 0x7F);
    command(0x61, writing(1), 0, 0);
    EXPECT_EQ(command(0x85, reading(1)), 0x8BU);
    EXPECT_EQ(command(0x65, reading(1)), 0x7FU);
}

TEST_F(QspiBench, ReportsAnUnknownOpcode) {
    EXPECT_EQ(command(0x9F, reading(3)), 0x14'BA'20U);
    EXPECT_EQ(bus.reply.unmodelled, nullptr);
    command(0xB7);
    EXPECT_STREQ(bus.reply.unmodelled, "qspi");
}

TEST_F(QspiBench, WindowRepeatsAndIsReadOnly) {
    program(0x10, 42, 4);
    window.write(0x10, 0);
    EXPECT_FALSE(window.ok());
    EXPECT_EQ(window.read(kWindow + 0x10), 42U);
    ASSERT_TRUE(window.request_dmi(kWindow + 0x10));
    EXPECT_EQ(window.dmi_range(), Probe::Range(kWindow, 2 * kWindow - 1));
    EXPECT_EQ(window.dmi.get_dmi_ptr()[0x10], 42);
    EXPECT_FALSE(window.dmi.is_write_allowed());
}

TEST_F(QspiBench, RemapShiftsTheWindow) {
    program(kFlash - 0x100, 42, 4);
    bus.write(REMAP, kFlash - 0x100);
    EXPECT_EQ(window.read(0), ~0U);
    window.invalidated.clear();
    bus.write(CFG, bus.read(CFG) | bit(16));
    EXPECT_FALSE(window.invalidated.empty());
    EXPECT_EQ(window.read(0), 42U);
    // The flash ends, and starts over, inside the window.
    ASSERT_TRUE(window.request_dmi(0));
    EXPECT_EQ(window.dmi_range(), Probe::Range(0, 0xFF));
    ASSERT_TRUE(window.request_dmi(0x200));
    EXPECT_EQ(window.dmi_range(), Probe::Range(0x100, kWindow - 1));
}

TEST_F(QspiBench, WindowNeedsBothEnables) {
    const uint32_t enabled = bus.read(CFG);
    for (const uint32_t enable : {bit(0), bit(7)}) {
        bus.write(CFG, enabled & ~enable);
        window.read(0);
        EXPECT_FALSE(window.ok());
        EXPECT_FALSE(window.request_dmi(0));
    }
}

TEST_F(QspiBench, LoaderReachesAllTheFlashAndNoFurther) {
    uint32_t value = 42;
    EXPECT_EQ(window.debug(tlm::TLM_WRITE_COMMAND, 0, &value, 4), 0U);
    window.sideband.backdoor = Backdoor::Loader;
    EXPECT_EQ(window.debug(tlm::TLM_WRITE_COMMAND, kFlash - 2, &value, 4), 2U);
    EXPECT_EQ(window.debug(tlm::TLM_WRITE_COMMAND, kFlash + 4, &value, 4), 0U);
    reset();
    EXPECT_EQ(command(0x03, kWithAddress | reading(2), kFlash - 2), 42U);
}

// The reset configuration takes 22 flash clocks to seek, and 8 for a word.
TEST_F(QspiBench, TimingFollowsLanesAndDivider) {
    const auto cycles = [this] { return std::pair{timing.seek_cycles, timing.word_cycles}; };
    bus.write(READ_INSTRUCTION, 0x0800'000B);
    EXPECT_EQ(cycles(), std::pair(2U * (8 + 24 + 8), 2U * 32));
    bus.write(READ_INSTRUCTION, 0x0A00'020B); // everything on four lanes
    EXPECT_EQ(cycles(), std::pair(2U * (2 + 6 + 10), 2U * 8));
    bus.write(CFG, 0x81 | 3 << 19);
    EXPECT_EQ(cycles(), std::pair(4U * (2 + 6 + 10), 4U * 8));
    reset();
    EXPECT_EQ(cycles(), std::pair(44U, 16U));
}

TEST_F(QspiBench, SurvivesRandomTraffic) { check_random_traffic(); }

TEST(SerialFlashBench, ErasesALastSectorThatIsCutShort) {
    SerialFlash flash(0x1100);
    uint8_t* bytes = flash.cells.span(0, 0x1100);
    std::fill_n(bytes, 0x1100, 0);
    std::vector<uint8_t> none;
    flash.execute(0x06, 0, none, none);
    flash.execute(0x20, 0x1000, none, none);
    EXPECT_EQ(std::count(bytes, bytes + 0x1100, 0xFF), 0x100);
}

} // namespace twoworlds::musca_a
