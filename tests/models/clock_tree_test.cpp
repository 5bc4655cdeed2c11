#include "bench.h"
#include "zynq7000/clock_tree.h"

namespace twoworlds::zynq7000::clock_tree_bench {

struct ClockTreeBench : DeviceBench {
    using Periods = std::vector<Tick>;

    ClockTreeBench() { attach(slcr); }

    // Whether the result has a model.
    bool set(uint32_t offset, uint32_t value) {
        bus.write(Slcr::SLCR_UNLOCK, 0xDF0D);
        bus.write(offset, value);
        return bus.reply.unmodelled == nullptr;
    }

    Periods cpu_periods() const {
        return {tree.cpu.period(), tree.cpu_3x2x.period(), tree.cpu_2x.period(),
                tree.cpu_1x.period()};
    }

    Periods other_periods() const {
        return {tree.ddr.period(), tree.uart.period(), tree.qspi.period(), tree.pcap.period()};
    }

    Slcr slcr{"slcr", 0};
    ClockTree tree{slcr, 50'000'000};
};

TEST_F(ClockTreeBench, GoesFromResetToAZyboAndBack) {
    EXPECT_EQ(tree.cpu.period(), 3077U);
    slcr.leave_as_fsbl();
    EXPECT_EQ(cpu_periods(), (Periods{1538, 3076, 4614, 9228}));
    EXPECT_EQ(other_periods(), (Periods{952, 10'000, 5000, 5000}));
    slcr.soft_reset(Slcr::ResetCause::Software);
    EXPECT_EQ(tree.cpu.period(), 3077U);
}

TEST_F(ClockTreeBench, TakesTheCallersSettingsAndEitherRatio) {
    ClockSettings settings;
    settings.arm_multiplier = 40;
    slcr.leave_as_fsbl(settings);
    EXPECT_EQ(cpu_periods(), (Periods{1000, 2000, 3000, 6000}));
    EXPECT_TRUE(set(Slcr::CLK_621_TRUE, 0));
    EXPECT_EQ(cpu_periods(), (Periods{1000, 2000, 2000, 4000}));
}

TEST_F(ClockTreeBench, RunsFromTheCrystalWhileAPllIsReprogrammed) {
    for (const uint32_t bypassed : {0x1'8018, 0x1'8019, 0x1'8018}) {
        EXPECT_TRUE(set(Slcr::ARM_PLL_CTRL, bypassed));
        EXPECT_EQ(tree.cpu.period(), 80'000U);
    }
    EXPECT_TRUE(set(Slcr::ARM_PLL_CTRL, 0x1'8008));
    EXPECT_TRUE(set(Slcr::ARM_CLK_CTRL, 0x1F00'0200));
    EXPECT_EQ(tree.cpu.period(), 1667U);
}

TEST_F(ClockTreeBench, SelectsItsSources) {
    slcr.leave_as_fsbl({40, 25, 20}); // 500, 800 and 1000 ps
    Periods cpu;
    Periods uart;
    for (uint32_t source = 0; source < 4; ++source) {
        set(Slcr::ARM_CLK_CTRL, 0x1F00'0A00 | source << 4);
        set(Slcr::UART_CLK_CTRL, 0xA03 | source << 4);
        cpu.push_back(tree.cpu.period());
        uart.push_back(tree.uart.period());
    }
    EXPECT_EQ(cpu, (Periods{5000, 5000, 8000, 10'000}));
    EXPECT_EQ(uart, (Periods{10'000, 10'000, 5000, 8000}));
}

TEST_F(ClockTreeBench, KeepsCountingAcrossAChange) {
    slcr.leave_as_fsbl({40});
    run(50);
    set(Slcr::ARM_CLK_CTRL, 0x1F00'0400);
    run(50);
    EXPECT_EQ(tree.cpu.cycles_at(kernel_time()), 1500U);
}

TEST_F(ClockTreeBench, ClampsAndReportsTheAbsurd) {
    EXPECT_FALSE(set(Slcr::ARM_CLK_CTRL, 0x1F00'0000));
    EXPECT_EQ(tree.cpu.period(), 769U);
    EXPECT_TRUE(set(Slcr::ARM_CLK_CTRL, 0x1F00'0100));
    EXPECT_FALSE(set(Slcr::ARM_PLL_CTRL, 0x7'F008));
    EXPECT_EQ(tree.cpu.period(), 500U);
    for (const uint32_t stopped : {0x8, 0x1'A009, 0x1'A00A}) {
        EXPECT_FALSE(set(Slcr::ARM_PLL_CTRL, stopped));
        EXPECT_EQ(tree.cpu.period(), 20'000U);
    }
    EXPECT_THROW(ClockTree(slcr, 0), std::invalid_argument);
}

TEST_F(ClockTreeBench, SurvivesRandomTraffic) {
    constexpr std::array<uint32_t, 9> offsets{0x100, 0x104, 0x108, 0x120, 0x124,
                                              0x14C, 0x154, 0x168, 0x1C4};
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    for (unsigned step = 0; step < 3000 && !HasFailure(); ++step) {
        const uint32_t offset = offsets[random() % offsets.size()];
        const uint32_t value = random();
        set(offset, value & random());
        for (const Tick period : cpu_periods()) {
            EXPECT_EQ(period % tree.cpu.period(), 0U);
            EXPECT_GE(period, 500U);
        }
        for (const Tick period : other_periods()) {
            EXPECT_GE(period, 500U);
        }
        run(1);
        EXPECT_TRUE(nothing_scheduled());
    }
}

} // namespace twoworlds::zynq7000::clock_tree_bench
