#include "bench.h"
#include "zynq7000/slcr.h"

namespace twoworlds::zynq7000::slcr_bench {

struct SlcrBench : DeviceBench {
    using Log = std::vector<std::string>;

    explicit SlcrBench(uint32_t boot_mode = 1) : slcr("slcr", boot_mode) {
        attach(slcr);
        slcr.on_system_reset = [this] { log.emplace_back("system"); };
        slcr.on_cpu_reset = [this](unsigned cpu, bool held) {
            log.push_back((held ? "hold " : "release ") + std::to_string(cpu));
        };
        slcr.on_cpu_clock = [this](unsigned cpu, bool stopped) {
            log.push_back((stopped ? "stop " : "start ") + std::to_string(cpu));
        };
        slcr.on_unit_reset = [this](Slcr::Unit unit) { units.push_back(unit); };
    }

    void unlock() { bus.write(Slcr::SLCR_UNLOCK, 0xDF0D); }

    Slcr slcr;
    Log log;
    std::vector<Slcr::Unit> units;
};

TEST_F(SlcrBench, HasItsResetValues) {
    const std::map<uint32_t, uint32_t> values{
        {0x00C, 1},           {0x100, 0x1'A008},    {0x10C, 0x3F},      {0x120, 0x1F00'0400},
        {0x154, 0x3F03},      {0x1A0, 0x10'1800},   {0x258, 0x40'0000}, {0x25C, 1},
        {0x430, 0},           {0x530, 0x1372'2093}, {0x708, 0x601},     {0x7D4, 0x1601},
        {0x80C, 0xFFFF'FFFF}, {0xA1C, 0x1'0101},    {0xB74, 0}};
    for (const auto& [offset, value] : values) {
        EXPECT_EQ(bus.read(offset), value) << offset;
        EXPECT_EQ(bus.reply.unmodelled, nullptr) << offset;
    }
}

TEST_F(SlcrBench, DropsWritesWhileLockedWithoutABusError) {
    for (const uint32_t wrong_key : {0U, 0x767BU, 0xDF0CU}) {
        bus.write(Slcr::SLCR_UNLOCK, wrong_key);
        bus.write(Slcr::TZ_DDR_RAM, 1);
        EXPECT_TRUE(bus.ok());
        EXPECT_STREQ(bus.reply.refusal.register_name, "SLCR_LOCKSTA");
        EXPECT_EQ(bus.read(Slcr::TZ_DDR_RAM), 0U);
    }
    unlock();
    bus.write(Slcr::SLCR_LOCK, 0xDF0D);
    bus.write(Slcr::TZ_DDR_RAM, 1);
    bus.write(Slcr::SLCR_LOCK, 0x767B);
    bus.write(Slcr::TZ_DDR_RAM, 2);
    bus.write(Slcr::PSS_RST_CTRL, 1);
    EXPECT_EQ(bus.read(Slcr::TZ_DDR_RAM), 1U);
    EXPECT_EQ(log, Log{});
}

TEST_F(SlcrBench, SclFreezesItsRegistersUntilPowerOn) {
    unlock();
    bus.write(Slcr::SCL, 1);
    slcr.soft_reset(Slcr::ResetCause::Pin);
    unlock();
    bus.write(Slcr::SCL, 0);
    for (const uint32_t offset : {Slcr::PSS_RST_CTRL, Slcr::APU_CTRL, Slcr::WDT_CLK_SEL}) {
        bus.write(offset, 1);
        EXPECT_STREQ(bus.reply.refusal.register_name, "SCL");
        EXPECT_EQ(bus.read(offset), 0U);
    }
    EXPECT_EQ(log, Log{});
    bus.write(Slcr::RS_AWDT_CTRL, 2);
    EXPECT_TRUE(slcr.watchdog_resets_cpu_only(1));
    EXPECT_FALSE(slcr.watchdog_resets_cpu_only(0));
    reset();
    unlock();
    bus.write(Slcr::PSS_RST_CTRL, 0);
    bus.write(Slcr::PSS_RST_CTRL, 1);
    EXPECT_EQ(log, Log{"system"});
}

TEST_F(SlcrBench, ApuControlCanOnlyBeSet) {
    bool disabled = false;
    slcr.on_apu_control = [&] { disabled = slcr.cp15_disabled(1); };
    unlock();
    bus.write(Slcr::APU_CTRL, 2);
    EXPECT_TRUE(disabled);
    bus.write(Slcr::APU_CTRL, 4);
    slcr.soft_reset(Slcr::ResetCause::Software);
    EXPECT_TRUE(disabled);
    EXPECT_TRUE(slcr.configuration_disabled());
    EXPECT_FALSE(slcr.cp15_disabled(0));
    reset();
    EXPECT_FALSE(disabled);
}

TEST_F(SlcrBench, RebootStatusOutlivesASoftReset) {
    unlock();
    bus.write(Slcr::REBOOT_STATUS, 0xA500'0000);
    bus.write(Slcr::TZ_DDR_RAM, 1);
    slcr.soft_reset(Slcr::ResetCause::Cpu1Watchdog);
    slcr.leave_as_boot_rom(0x200A);
    EXPECT_EQ(bus.read(Slcr::REBOOT_STATUS), 0xA504'200AU);
    EXPECT_EQ(bus.read(Slcr::TZ_DDR_RAM), 0U);
    EXPECT_EQ(bus.read(Slcr::SLCR_LOCKSTA), 1U);
    reset();
    EXPECT_EQ(bus.read(Slcr::REBOOT_STATUS), 0x40'0000U);
}

TEST_F(SlcrBench, AnswersWhatBootCodePolls) {
    unlock();
    bus.write(Slcr::DDR_PLL_CTRL, 0x1'5009);
    EXPECT_EQ(bus.read(Slcr::PLL_STATUS), 0x2DU);
    bus.write(Slcr::DDR_PLL_CTRL, 0x1'5019);
    EXPECT_EQ(bus.read(Slcr::PLL_STATUS), 0x3DU);
    bus.write(Slcr::DDR_PLL_CTRL, 0x1'5018);
    EXPECT_EQ(bus.read(Slcr::PLL_STATUS), 0x3FU);
    bus.write(Slcr::ARM_PLL_CTRL, 0x1'A00A);
    EXPECT_EQ(bus.read(Slcr::PLL_STATUS), 0x36U);
    bus.write(Slcr::DDRIOB_DCI_CTRL, 0x823);
    EXPECT_EQ(bus.read(Slcr::DDRIOB_DCI_STATUS), bit(13));
}

TEST_F(SlcrBench, RestartsACpu) {
    unlock();
    for (const uint32_t value : {0x22, 0x22, 0x20, 0x00, 0x01}) {
        bus.write(Slcr::A9_CPU_RST_CTRL, value);
    }
    EXPECT_EQ(log, (Log{"stop 1", "hold 1", "release 1", "start 1", "hold 0"}));
    EXPECT_TRUE(units.empty());
}

TEST_F(SlcrBench, ResetsAUnitOnBothEdges) {
    using Unit = Slcr::Unit;
    unlock();
    bus.write(Slcr::DMAC_RST_CTRL, 1);
    bus.write(Slcr::DMAC_RST_CTRL, 0);
    bus.write(Slcr::UART_RST_CTRL, 2);
    bus.write(Slcr::UART_RST_CTRL, 0xA);
    bus.write(Slcr::FPGA_RST_CTRL, 0);
    EXPECT_EQ(units, (std::vector{Unit::Dma, Unit::Dma, Unit::Uart1, Unit::Fpga}));
}

TEST_F(SlcrBench, CanBeLeftAsOnAZybo) {
    slcr.leave_as_fsbl();
    const std::map<uint32_t, uint32_t> values{
        {0x00C, 1},           {0x100, 0x1'A008},    {0x104, 0x1'5008}, {0x108, 0x1'4008},
        {0x120, 0x1F00'0200}, {0x124, 0x0C20'0003}, {0x14C, 0x501},    {0x154, 0xA02},
        {0x168, 0x501},       {0x240, 0},           {0x910, 0x18},     {0xB74, bit(13)}};
    for (const auto& [offset, value] : values) {
        EXPECT_EQ(bus.read(offset), value) << offset;
    }
}

// A reset would lock out all that follows it.
TEST_F(SlcrBench, SurvivesRandomTraffic) {
    slcr.on_ocm_move = [this] { unlock(); };
    unlock();
    check_random_traffic();
    EXPECT_FALSE(units.empty());
}

struct SlcrWithPllsStrappedOff : SlcrBench {
    SlcrWithPllsStrappedOff() : SlcrBench(0x10) {}
};

TEST_F(SlcrWithPllsStrappedOff, FollowsTheStrapUntilToldOtherwise) {
    EXPECT_EQ(bus.read(Slcr::PLL_STATUS), 0x38U);
    unlock();
    bus.write(Slcr::IO_PLL_CTRL, 0x1'4000);
    EXPECT_EQ(bus.read(Slcr::PLL_STATUS), 0x3CU);
}

} // namespace twoworlds::zynq7000::slcr_bench
