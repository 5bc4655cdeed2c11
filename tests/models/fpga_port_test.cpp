#include "bench.h"
#include "memory/ram.h"
#include "zynq7000/fpga_port.h"

namespace twoworlds::zynq7000::fpga_port_bench {

struct FpgaPortBench : Bench {
    FpgaPortBench() { bus.socket.bind(port.socket); }

    FpgaPort port{"gp0"};
    Probe bus{"bus"};
};

TEST_F(FpgaPortBench, IsHarmlessWithoutLogic) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    for (unsigned step = 0; step < 500 && !HasFailure(); ++step) {
        const uint32_t address = random() >> 2;
        std::vector<uint8_t> burst(1 + random() % 128, 0xA5);
        for (const auto command : {tlm::TLM_WRITE_COMMAND, tlm::TLM_READ_COMMAND}) {
            bus.send(command, address, burst.data(), burst.size());
            EXPECT_TRUE(bus.ok());
            EXPECT_STREQ(bus.reply.unmodelled, "gp0");
        }
        EXPECT_EQ(burst, std::vector<uint8_t>(burst.size()));
        EXPECT_EQ(bus.debug(tlm::TLM_WRITE_COMMAND, address, burst.data(), burst.size()), 0U);
        EXPECT_FALSE(bus.request_dmi(address));
    }
}

struct FpgaPortWithLogic : FpgaPortBench {
    FpgaPortWithLogic() { port.logic.bind(ram.socket); }

    Ram ram{"ram", 0x100};
};

TEST_F(FpgaPortWithLogic, PassesEverythingOn) {
    bus.write(0x10, 42);
    EXPECT_EQ(bus.reply.unmodelled, nullptr);
    EXPECT_EQ(bus.read(0x10), 42U);
    EXPECT_EQ(bus.peek(0x10), 42U);
    bus.read(0x100);
    EXPECT_EQ(bus.status, tlm::TLM_ADDRESS_ERROR_RESPONSE);
    EXPECT_TRUE(bus.request_dmi(0));
    ram.socket->invalidate_direct_mem_ptr(4, 7);
    EXPECT_EQ(bus.invalidated, std::vector{Probe::Range(4, 7)});
}

} // namespace twoworlds::zynq7000::fpga_port_bench
