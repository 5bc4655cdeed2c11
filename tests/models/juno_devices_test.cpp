#include "bench.h"
#include "devices/dual_timer.h"
#include "juno/board_registers.h"
#include "juno/interconnect.h"
#include "juno/sp810.h"
#include "juno/trusted_keys.h"

namespace twoworlds::juno {

struct BoardRegistersBench : DeviceBench {
    BoardRegistersBench() { attach(registers); }

    std::vector<SystemRequest> requests;
    BoardRegisters registers{"registers", [this](SystemRequest r) { requests.push_back(r); }};
};

TEST_F(BoardRegistersBench, ShutsDownAndReboots) {
    for (const uint32_t command : {0x4080'0000U, 0xC080'0000U, 0xC090'0000U}) {
        bus.write(0xA4, command);
    }
    EXPECT_EQ(requests, (std::vector{SystemRequest::Shutdown, SystemRequest::Reset}));
    EXPECT_EQ(bus.read(0xA8), 1U);
    bus.write(0xA4, 0x8040'0000);
    EXPECT_TRUE(bus.reply.unmodelled != nullptr);
    EXPECT_EQ(bus.read(0xA8), 3U);
}

TEST_F(BoardRegistersBench, KeepsOnlyItsNonVolatileFlagsThroughAReset) {
    for (const uint32_t flags : {0x30, 0x38}) {
        bus.write(flags, 3);
        bus.write(flags, 4);
        bus.write(flags + 4, 1);
        EXPECT_EQ(bus.read(flags), 6U);
    }
    reset();
    EXPECT_EQ((std::array{bus.read(0x30), bus.read(0x38)}), (std::array{0U, 6U}));
}

TEST_F(BoardRegistersBench, ShowsItsSwitchesAndTheTime) {
    registers.set_switches(0x81);
    run(1'000'000);
    EXPECT_EQ((std::array{bus.read(4), bus.read(0x24), bus.read(0x5C)}),
              (std::array{0x81U, 2U, 480'000U}));
}

struct Sp810Bench : DeviceBench {
    Sp810Bench() {
        attach(timer);
        control.socket.bind(sp810.socket);
    }

    Sp810 sp810{"sp810"};
    DualTimer timer{"timer", sp810.timer_clocks[0], sp810.timer_clocks[1]};
    Probe control{"control"};
};

TEST_F(Sp810Bench, ClocksEachCounterByItself) {
    control.write(0, bit(17));
    bus.write(0x08, 0x82);
    bus.write(0x28, 0x82);
    run(50'000);
    EXPECT_EQ((std::array{~bus.read(0x04), ~bus.read(0x24)}), (std::array{32U, 1000U}));
}

struct TrustedKeysBench : DeviceBench {
    TrustedKeysBench() {
        attach(keys);
        entropy.socket.bind(trng.socket);
        versions.socket.bind(counters.socket);
    }

    const Parameters fuses{
        {{"root_key_hash", "000102030405060708090a0b0c0d0e0f101112131415161718191A1B1C1D1E1F"},
         {"unique_key", ""},
         {"trusted_counter", uint64_t{31}},
         {"non_trusted_counter", uint64_t{223}}}};
    TrustedKeys keys{"keys", fuses};
    VersionCounters counters{"counters", fuses};
    Trng trng{"trng", 1};
    Probe versions{"versions"};
    Probe entropy{"entropy"};
};

TEST_F(TrustedKeysBench, FusesReadInTheirOrderAndCannotBeWritten) {
    bus.write(0, 0);
    versions.write(0, 0);
    EXPECT_EQ((std::array{bus.read(0x00), bus.read(0x0C), bus.read(0x10), bus.read(0x2C)}),
              (std::array{0x0C0D'0E0FU, 0x0001'0203U, 0x1C1D'1E1FU, 0U}));
    EXPECT_EQ((std::array{versions.read(0), versions.read(4)}), (std::array{31U, 223U}));
}

TEST_F(TrustedKeysBench, EntropyIsNewEachTimeAndGoneOnceAcknowledged) {
    std::set<uint32_t> words;
    for (unsigned round = 0; round < 2; ++round) {
        EXPECT_EQ(entropy.read(0x10) | entropy.read(0), 0U);
        entropy.write(0x1C, 1);
        EXPECT_EQ(entropy.read(0x10), 1U);
        words.insert({entropy.read(0), entropy.read(4), entropy.read(8), entropy.read(12)});
        entropy.write(0x10, 1);
    }
    EXPECT_EQ(words.size(), 8U);
}

struct JunoGuardBench : DeviceBench {
    JunoGuardBench() {
        attach(nic);
        to_cci.socket.bind(opened.filter.in);
        opened.filter.out.bind(cci.socket);
        to_ssc.socket.bind(closed.filter.in);
        closed.filter.out.bind(ssc.socket);
    }

    Nic400 nic{"nic", 6};
    Guard opened{"opened", &nic.security[5], 12};
    Guard closed{"closed"};
    Cci400 cci{"cci"};
    SecurityControl ssc{"ssc"};
    Probe to_cci{"to_cci"};
    Probe to_ssc{"to_ssc"};
};

TEST_F(JunoGuardBench, ABitOpensItsDevice) {
    to_cci.write(0x4000, 3);
    to_cci.sideband.secure = false;
    bus.write(0x1C, ~bit(12));
    to_cci.write(0x4000, 0);
    EXPECT_FALSE(to_cci.ok());
    EXPECT_STREQ(to_cci.reply.refusal.register_name, "SECURITY5");
    bus.write(0x1C, bit(12));
    EXPECT_EQ(to_cci.read(0x4000), 0xC000'0003U);
}

TEST_F(JunoGuardBench, NothingOpensASecureOnlyDevice) {
    to_ssc.write(0x14, 0xC0);
    to_ssc.write(0x18, 0x40);
    EXPECT_EQ(to_ssc.read(0x10), 0x80U);
    to_ssc.sideband.secure = false;
    EXPECT_EQ(to_ssc.read(0x10), 0U);
    EXPECT_FALSE(to_ssc.ok());
}

} // namespace twoworlds::juno
