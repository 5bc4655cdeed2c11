#include "bench.h"
#include "devices/tzc400.h"
#include "memory/ram.h"

namespace twoworlds {

struct TzcBench : DeviceBench {
    enum : uint8_t { ACTION = 4, GATES = 8, STATUS = 0x10, CLEAR = 0x14, FAILED = 0x20 };
    static constexpr uint32_t kBase = 0x8000'0000;
    static constexpr uint32_t kReads = bit(9);
    static constexpr uint32_t kWrites = bit(25);

    TzcBench() {
        attach(tzc);
        core.socket.bind(tzc.filter.in);
        tzc.filter.out.bind(ram.socket);
    }

    void program(unsigned n, uint32_t first, uint32_t last, uint32_t secure, uint32_t others) {
        const uint32_t region = 0x100 + 0x20 * n;
        bus.write(region, kBase + first);
        bus.write(region + 0x08, kBase + last);
        bus.write(region + 0x10, secure << 30 | 0xF);
        bus.write(region + 0x14, others);
    }

    // Of Secure reads and writes, and then of Non-secure ones.
    std::string rights(uint32_t offset) {
        std::string found;
        for (const bool secure : {true, false}) {
            core.sideband.secure = secure;
            core.read(offset);
            found += core.reply.refusal ? '-' : 'r';
            core.write(offset, 1);
            found += core.reply.refusal ? '-' : 'w';
        }
        return found;
    }

    Tzc400 tzc{"tzc", kBase, 9};
    Ram ram{"ram", 0x1'0000};
    Probe core{"core"};
};

TEST_F(TzcBench, AdmitsOnlyTheSecureWorldAtFirst) {
    EXPECT_EQ(part_number(), 0x60'B4'2BU);
    EXPECT_EQ(bus.read(0), 0x0300'2708U);
    EXPECT_EQ(rights(0), "rw--");
    EXPECT_TRUE(core.ok());
    EXPECT_FALSE(tzc.irq.read());
    EXPECT_STREQ(core.reply.refusal.register_name, "REGION_ID_ACCESS_0");
}

TEST_F(TzcBench, GivesEachRegionItsRights) {
    program(1, 0x1000, 0x1FFF, 1, kWrites);
    program(8, 0x2000, 0x3FFF, 2, kReads | ~(kReads | kWrites));
    EXPECT_EQ(rights(0x0FFC), "rw--");
    EXPECT_EQ(rights(0x1000), "r--w");
    EXPECT_EQ(rights(0x3FFC), "-wr-");
    EXPECT_EQ(core.reply.refusal.index, 8U);
    EXPECT_TRUE(core.reply.refusal.writer->exists);
    EXPECT_EQ(rights(0x4000), "rw--");
    bus.write(0x130, 0xE); // not in the cores' filter unit
    EXPECT_EQ(rights(0x1000), "rw--");
    bus.write(0x204, 8); // above 4 GiB
    bus.write(0x20C, 9);
    EXPECT_EQ(rights(0x2000), "rw--");
}

TEST_F(TzcBench, RefusesABurstThatLeavesItsRegion) {
    program(1, 0x1000, 0x1FFF, 1, 0);
    uint64_t data = 0;
    core.send(tlm::TLM_WRITE_COMMAND, 0xFFC, &data, 8);
    EXPECT_TRUE(core.reply.refusal);
}

TEST_F(TzcBench, KeepsTheFirstFailure) {
    bus.write(ACTION, 3);
    core.sideband.secure = false;
    core.sideband.master = 2;
    core.write(0x124, 1);
    EXPECT_FALSE(core.ok());
    EXPECT_TRUE(tzc.irq.read());
    EXPECT_EQ(bus.read(STATUS), 1U);
    core.read(0x200);
    EXPECT_EQ(bus.read(STATUS), 0x101U);
    EXPECT_EQ((std::array{bus.read(FAILED), bus.read(FAILED + 8), bus.read(FAILED + 12)}),
              (std::array{kBase + 0x124, 0x0130'0000U, 2U}));
    bus.write(CLEAR, 1);
    EXPECT_FALSE(tzc.irq.read());
    program(1, 0, 0xFFF, 0, 0);
    program(2, 0, 0xFFF, 0, 0);
    core.read(0x200);
    EXPECT_EQ(bus.read(STATUS), 0x1'0001U);
    EXPECT_EQ(bus.read(FAILED + 8), 0x0030'0000U);
}

TEST_F(TzcBench, AClosedGatePassesNothing) {
    bus.write(GATES, 0xE);
    EXPECT_EQ(bus.read(GATES), 0xE'000EU);
    EXPECT_EQ(rights(0), "----");
    EXPECT_FALSE(core.ok());
}

TEST_F(TzcBench, GrantsDmiForARegionUntilItChanges) {
    program(1, 0x1000, 0x2FFF, 1, 0);
    ASSERT_TRUE(core.request_dmi(0x2000));
    EXPECT_EQ(core.dmi_range(), Probe::Range(0x1000, 0x2FFF));
    EXPECT_FALSE(core.dmi.is_write_allowed());
    ASSERT_TRUE(core.request_dmi(0x3000));
    EXPECT_EQ(core.dmi_range(), Probe::Range(0x3000, 0xFFFF));
    EXPECT_TRUE(core.dmi.is_write_allowed());
    core.invalidated.clear();
    bus.write(0x130, 0xF);
    EXPECT_EQ(core.invalidated.size(), 1U);
    EXPECT_FALSE(core.request_dmi(0x2000));
}

TEST_F(TzcBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds
