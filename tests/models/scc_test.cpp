#include "bench.h"
#include "musca_a/scc.h"

namespace twoworlds::musca_a {

struct SccBench : DeviceBench {
    SccBench() { attach(scc); }

    Scc scc{"scc"};
};

TEST_F(SccBench, HasItsResetValues) {
    const std::map<uint32_t, uint32_t> expected{
        {0x00, ~0U}, {0x04, 0x24}, {0x0C, 0x0BEB'0F08}, {0x10, 0x1F},         {0x2C, 0},
        {0x30, ~0U}, {0x3C, 0},    {0x48, ~0U},         {0x58, ~0U},          {0x68, ~0U},
        {0x7C, ~0U}, {0x94, ~0U},  {0xA0, 0},           {0x100, 0x0797'0477}, {0x158, 0x0797'0477}};
    for (const auto& [offset, value] : expected) {
        EXPECT_EQ(bus.read(offset), value) << "at " << offset;
        EXPECT_EQ(bus.reply.unmodelled, nullptr) << "at " << offset;
    }
}

TEST_F(SccBench, StoresPinSettings) {
    bus.write(0x44, 3);
    EXPECT_EQ(bus.reply.unmodelled, nullptr);
    EXPECT_EQ(scc.registers().at("IOMUX_ALTF1_OUTSEL"), 3U);
}

TEST_F(SccBench, ReportsOnlyARealChangeOfClocksOrResets) {
    for (const uint32_t offset : {0x00, 0x04, 0x0C}) {
        bus.write(offset, bus.read(offset));
        EXPECT_EQ(bus.reply.unmodelled, nullptr);
        bus.write(offset, bus.read(offset) ^ 1);
        EXPECT_STREQ(bus.reply.unmodelled, "scc");
    }
}

TEST_F(SccBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds::musca_a
