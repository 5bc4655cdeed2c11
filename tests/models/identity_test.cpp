#include "bench.h"
#include "bus/per_master.h"
#include "musca_a/identity.h"

namespace twoworlds::musca_a {

struct IdentityBench : DeviceBench {
    IdentityBench() {
        attach(information);
        core.socket.bind(selector.socket);
        selector.out.bind(cpu0.socket);
        selector.out.bind(cpu1.socket);
    }

    SystemInformation information{"information"};
    PerMaster selector{"selector"};
    CpuIdentity cpu0{"cpu0", 0};
    CpuIdentity cpu1{"cpu1", 1};
    Probe core{"core"};
};

TEST_F(IdentityBench, DescribesTheSubsystem) {
    EXPECT_EQ(part_number(), 0x58'B8'0BU);
    EXPECT_EQ(bus.read(0), 0x2204'1743U);
    EXPECT_EQ(bus.read(4), 0x2230'04F4U);
}

TEST_F(IdentityBench, EachCoreReadsItsOwnNumber) {
    for (const unsigned master : {0, 1}) {
        core.sideband.master = master;
        EXPECT_EQ(core.read(0), master);
        EXPECT_EQ(core.peek(0), master);
    }
    core.sideband.master = 2;
    core.read(0);
    EXPECT_EQ(core.status, tlm::TLM_ADDRESS_ERROR_RESPONSE);
}

TEST_F(IdentityBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds::musca_a
