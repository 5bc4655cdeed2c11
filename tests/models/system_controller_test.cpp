#include "bench.h"
#include "musca_a/system_controller.h"

namespace twoworlds::musca_a {

struct SystemControllerBench : DeviceBench {
    using Starts = std::vector<std::pair<unsigned, uint32_t>>;
    enum : uint16_t {
        SECDBGSTAT = 0,
        SECDBGSET = 4,
        SECDBGCLR = 8,
        SCSECCTRL = 0xC,
        FCLK_DIV = 0x10,
        SYSCLK_DIV = 0x14,
        SYNDROME = 0x100,
        RESET_MASK = 0x104,
        SWRESET = 0x108,
        GRETREG = 0x10C,
        INITSVTOR1 = 0x114,
        CPUWAIT = 0x118,
        NMI_ENABLE = 0x11C
    };
    static constexpr uint32_t kBoot = 0x1020'0000;

    SystemControllerBench() {
        attach(controller);
        controller.start_core = [this](unsigned core, uint32_t table) {
            starts.emplace_back(core, table);
        };
        controller.reset_system = [this] {
            ++resets;
            controller.reset();
        };
        controller.boot();
    }

    Clock fast{1};
    Clock system{1};
    SystemController controller{"controller", {50'000'000, 1, 1, kBoot}, fast, system};
    Starts starts;
    unsigned resets = 0;
};

TEST_F(SystemControllerBench, PowersOnWithCpu1Waiting) {
    EXPECT_EQ(part_number(), 0x54'B8'1BU);
    EXPECT_EQ(bus.read(SYNDROME), 1U);
    EXPECT_EQ(bus.read(CPUWAIT), 2U);
    EXPECT_EQ(starts, (Starts{{0, kBoot}}));
}

TEST_F(SystemControllerBench, CpuwaitStartsACoreOnce) {
    bus.write(INITSVTOR1, 0x1000'04FF);
    bus.write(CPUWAIT, 0);
    bus.write(CPUWAIT, 3);
    bus.write(CPUWAIT, 0);
    EXPECT_EQ(starts, (Starts{{0, kBoot}, {1, 0x1000'0480}}));
}

TEST_F(SystemControllerBench, DividersAreInSeries) {
    bus.write(FCLK_DIV, 1);
    bus.write(SYSCLK_DIV, 2);
    EXPECT_EQ(bus.read(SYSCLK_DIV), 0x2'0002U);
    EXPECT_EQ(fast.period(), 2 * clock.period());
    EXPECT_EQ(system.period(), 6 * clock.period());
    reset();
    EXPECT_EQ(fast.period(), clock.period());
    EXPECT_EQ(system.period(), clock.period());
}

TEST_F(SystemControllerBench, SoftwareResetKeepsOnlyItsCauseAndGretreg) {
    bus.write(SYNDROME, 0);
    bus.write(GRETREG, 0x1234'5678);
    bus.write(CPUWAIT, 0);
    bus.write(SWRESET, ~bit(9));
    EXPECT_EQ(resets, 0U);
    starts.clear();
    bus.write(SWRESET, bit(9));
    EXPECT_EQ(resets, 1U);
    EXPECT_EQ(starts, (Starts{{0, kBoot}}));
    EXPECT_EQ(bus.read(SYNDROME), bit(9));
    EXPECT_EQ(bus.read(GRETREG), 0x5678U);
}

TEST_F(SystemControllerBench, MaskDecidesWhichCoreMayReset) {
    bus.write(RESET_MASK, bit(5));
    controller.request_reset(SystemController::CPU0_REQUEST);
    settle();
    EXPECT_EQ(resets, 0U);
    controller.request_reset(SystemController::CPU0_REQUEST + 1);
    settle();
    EXPECT_EQ(bus.read(SYNDROME), bit(5) | 1);
}

TEST_F(SystemControllerBench, SecureWatchdogsResetOnceForEachBite) {
    bus.write(RESET_MASK, 0);
    for (const unsigned watchdog : {1, 2}) {
        drive(controller.watchdog_reset[watchdog], true);
        drive(controller.watchdog_reset[watchdog], false);
        EXPECT_EQ(resets, watchdog);
    }
    EXPECT_EQ(bus.read(SYNDROME), 0b1101U);
}

TEST_F(SystemControllerBench, NonSecureWatchdogResetsOnceUnmasked) {
    drive(controller.watchdog_reset[0], true);
    EXPECT_EQ(resets, 0U);
    bus.write(RESET_MASK, bit(1));
    EXPECT_EQ(resets, 1U);
    EXPECT_EQ(bus.read(SYNDROME), 0b11U);
}

TEST_F(SystemControllerBench, NmiGoesToTheEnabledCores) {
    for (auto& watchdog : controller.watchdog_nmi) {
        drive(watchdog, true);
        EXPECT_TRUE(controller.nmi[0].read());
        EXPECT_FALSE(controller.nmi[1].read());
        drive(watchdog, false);
        EXPECT_FALSE(controller.nmi[0].read());
    }
    drive(controller.watchdog_nmi[0], true);
    bus.write(NMI_ENABLE, 2);
    EXPECT_FALSE(controller.nmi[0].read());
    EXPECT_TRUE(controller.nmi[1].read());
}

TEST_F(SystemControllerBench, NmiFromBeforeAResetDoesNotReachTheNewBoot) {
    bus.write(NMI_ENABLE, 0);
    drive(controller.watchdog_nmi[0], true);
    bus.write(SWRESET, bit(9));
    EXPECT_FALSE(controller.nmi[0].read());
    drive(controller.watchdog_nmi[0], false);
    drive(controller.watchdog_nmi[0], true);
    EXPECT_TRUE(controller.nmi[0].read());
}

TEST_F(SystemControllerBench, LockFreezesVectorsAndDebugRights) {
    bus.write(SECDBGSET, 0x0F);
    bus.write(SECDBGCLR, 0x03);
    bus.write(SCSECCTRL, bit(2));
    bus.write(SCSECCTRL, 0);
    bus.write(SECDBGSET, 0xF0);
    bus.write(SECDBGCLR, 0x0F);
    bus.write(INITSVTOR1, 0);
    EXPECT_EQ(bus.read(SECDBGSTAT), 0x0CU);
    EXPECT_EQ(bus.read(INITSVTOR1), kBoot);
}

TEST_F(SystemControllerBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds::musca_a
