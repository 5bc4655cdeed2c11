#include "bench.h"
#include "zynq7000/ddr_controller.h"
#include "zynq7000/ocm_controller.h"

namespace twoworlds::zynq7000::memory_controllers_bench {

struct DdrControllerBench : DeviceBench {
    enum : uint8_t { CONTROL = 0x00, MODE = 0x54, CONTROL1 = 0x60, ECC = 0xF4 };

    DdrControllerBench() { attach(controller); }

    DdrController controller{"ddrc"};
};

TEST_F(DdrControllerBench, ShowsTheModeThatWasAskedFor) {
    EXPECT_EQ(bus.read(CONTROL), 0x200U);
    EXPECT_EQ(bus.read(MODE), 0U);
    bus.write(CONTROL, 0x81);
    EXPECT_EQ(bus.read(MODE), 1U);
    bus.write(CONTROL1, bit(12));
    EXPECT_EQ(bus.read(MODE), 3U);
}

TEST_F(DdrControllerBench, CanBeLeftRunningWithoutEcc) {
    controller.leave_as_fsbl();
    EXPECT_EQ(bus.read(CONTROL), 0x81U);
    EXPECT_EQ(bus.read(MODE), 1U);
    EXPECT_EQ(bus.read(ECC), 8U);
}

TEST_F(DdrControllerBench, StoresItsSettings) {
    for (const auto& [offset, bits] : {std::pair{0x18U, ~0U}, {0x28, 0x3FFF}, {0x188, 0xF'FFFF}}) {
        bus.write(offset, ~0U);
        EXPECT_EQ(bus.read(offset), bits);
    }
}

TEST_F(DdrControllerBench, SurvivesRandomTraffic) { check_random_traffic(); }

struct OcmControllerBench : DeviceBench {
    OcmControllerBench() { attach(controller); }

    OcmController controller{"ocmc"};
};

TEST_F(OcmControllerBench, StoresItsSettingsAndHasNoErrors) {
    bus.write(0, 0x1E);
    bus.write(8, 7);
    EXPECT_EQ(bus.read(0), 0x1EU);
    EXPECT_EQ(bus.read(8), 0U);
}

TEST_F(OcmControllerBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds::zynq7000::memory_controllers_bench
