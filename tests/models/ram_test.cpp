#include "bench.h"
#include "memory/ram.h"

namespace twoworlds {

struct RamBench : Bench {
    RamBench() { bus.socket.bind(ram.socket); }

    Ram ram{"ram", 0x100};
    Probe bus{"bus"};
};

TEST_F(RamBench, StartsZeroedAndStoresLittleEndian) {
    bus.write(0x11, 0x1122'3344);
    EXPECT_EQ(bus.read(0x10), 0x2233'4400U);
    EXPECT_EQ(bus.read(0x14, 2), 0x11U);
}

TEST_F(RamBench, RejectsATransferOverItsEnd) {
    for (const uint64_t address : {0xFDULL, 0x100ULL, ~0ULL}) {
        bus.write(address, ~0U);
        EXPECT_EQ(bus.status, tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
    EXPECT_EQ(bus.read(0xFC), 0U);
}

TEST_F(RamBench, RejectsStreamingAndByteEnables) {
    uint32_t value = ~0U;
    Transaction transaction(tlm::TLM_WRITE_COMMAND, 0, &value, 4);
    transaction.payload.set_streaming_width(1);
    bus.send(transaction);
    EXPECT_EQ(bus.status, tlm::TLM_BURST_ERROR_RESPONSE);
    unsigned char enable = TLM_BYTE_ENABLED;
    transaction.payload.set_streaming_width(4);
    transaction.payload.set_byte_enable_ptr(&enable);
    bus.send(transaction);
    EXPECT_EQ(bus.status, tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    EXPECT_EQ(bus.read(0), 0U);
}

TEST_F(RamBench, DebugTransportStopsAtItsEnd) {
    uint32_t value = 0x1122'3344;
    EXPECT_EQ(bus.debug(tlm::TLM_WRITE_COMMAND, 0xFE, &value, 4), 2U);
    EXPECT_EQ(bus.debug(tlm::TLM_WRITE_COMMAND, 0x100, &value, 4), 0U);
    EXPECT_EQ(bus.read(0xFC), 0x3344'0000U);
}

TEST_F(RamBench, GrantsDmiToAllOfItself) {
    ASSERT_TRUE(bus.request_dmi(0x80));
    EXPECT_EQ(bus.dmi_range(), Probe::Range(0, 0xFF));
    EXPECT_TRUE(bus.dmi.is_read_write_allowed());
    bus.dmi.get_dmi_ptr()[0x80] = 42;
    EXPECT_EQ(bus.read(0x80), 42U);
}

} // namespace twoworlds
