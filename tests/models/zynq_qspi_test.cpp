#include "bench.h"
#include "zynq7000/qspi.h"

namespace twoworlds::zynq7000::qspi_bench {

using Octets = std::vector<uint8_t>;

class ZynqQspiBench : public DeviceBench {
  protected:
    enum : uint8_t {
        CONFIG = 0x00,
        STATUS = 0x04,
        UNMASK = 0x08,
        MASK = 0x0C,
        ENABLE = 0x14,
        TXD0 = 0x1C,
        RXD = 0x20,
        RX_THRESHOLD = 0x2C,
        TXD1 = 0x80,
        LINEAR = 0xA0,
    };
    static constexpr uint32_t kSelected = 0x8000'40C1; // by hand, at half the reference clock
    static constexpr uint32_t kDeselected = kSelected | bit(10);
    static constexpr uint32_t kTxEmpty = bit(2);
    static constexpr uint32_t kRxReady = bit(4);
    static constexpr unsigned kByteCycles = 16;

    ZynqQspiBench() {
        attach(qspi);
        window.socket.bind(qspi.linear);
    }

    void SetUp() override {
        DeviceBench::SetUp();
        bus.write(CONFIG, kDeselected);
        bus.write(ENABLE, 1);
    }

    // Returns the answers to `more` bytes after those that are sent.
    Octets command(Octets sent, size_t more = 0) {
        const size_t skipped = sent.size();
        sent.resize(skipped + more);
        Octets answers;
        bus.write(CONFIG, kSelected);
        for (size_t at = 0; at < sent.size(); at += 4) {
            const size_t count = std::min<size_t>(4, sent.size() - at);
            uint32_t word = 0;
            std::memcpy(&word, &sent[at], count);
            bus.write(count == 4 ? TXD0 + 0U : TXD1 + 4 * (count - 1), word);
            run(count * kByteCycles);
            word = bus.read(RXD);
            for (size_t i = 4 - count; i < 4; ++i) {
                answers.push_back(word >> (8 * i));
            }
        }
        bus.write(CONFIG, kDeselected);
        return {answers.begin() + skipped, answers.end()};
    }

    bool load(uint32_t offset, Octets bytes) {
        window.sideband.backdoor = Backdoor::Loader;
        const auto moved = window.debug(tlm::TLM_WRITE_COMMAND, offset, bytes.data(), bytes.size());
        window.sideband = {};
        return moved == bytes.size();
    }

    void change(const Octets& sent) {
        command({0x06});
        command(sent);
    }

    Slave timing{"flash", nullptr, &clock};
    Qspi qspi{"qspi", timing};
    Probe window{"window"};
};

TEST_F(ZynqQspiBench, IdentifiesAnS25fl128s) {
    EXPECT_EQ(command({0x9F}, 6), (Octets{0x01, 0x20, 0x18, 0x4D, 0x01, 0x80}));
}

TEST_F(ZynqQspiBench, ReadsWhatALoaderWroteWithEveryReadCommand) {
    ASSERT_TRUE(load(0x12'3456, {1, 2, 3}));
    for (const auto& [opcode, dummies] :
         {std::pair<uint8_t, size_t>{0x03, 0}, {0x0B, 1}, {0x3B, 1}, {0x6B, 1}, {0xEB, 3}}) {
        Octets sent{opcode, 0x12, 0x34, 0x56};
        sent.resize(4 + dummies);
        EXPECT_EQ(command(sent, 4), (Octets{1, 2, 3, 0xFF})) << +opcode;
    }
    EXPECT_TRUE(load(Qspi::kFlashSize - 1, {9}));
    EXPECT_FALSE(load(Qspi::kFlashSize - 1, {9, 9}));
}

TEST_F(ZynqQspiBench, ProgramsOnlyOncePerWriteEnableAndOnlyClearsBits) {
    command({0x02, 0, 0, 0xFF, 0x00});
    command({0x06});
    EXPECT_EQ(command({0x05}, 1), Octets{2});
    command({0x02, 0, 0, 0xFF, 0x3C, 0x11}); // wraps within the page
    EXPECT_EQ(command({0x05}, 1), Octets{0});
    change({0x02, 0, 0, 0xFF, 0xF0});
    EXPECT_EQ(command({0x03, 0, 0, 0xFF}, 2), (Octets{0x30, 0xFF}));
    EXPECT_EQ(command({0x03, 0, 0, 0}, 1), Octets{0x11});
}

TEST_F(ZynqQspiBench, ErasesSectorsAndOnlyTheLowestSmallOnes) {
    load(0, Octets(0x4'0000));
    change({0xD8, 0x02}); // cut short
    change({0x20, 0x02, 0x00, 0x00});
    EXPECT_EQ(command({0x03, 0x02, 0, 0}, 1), Octets{0});
    change({0x20, 0x00, 0x10, 0x05});
    EXPECT_EQ(command({0x03, 0, 0x1F, 0xFF}, 2), (Octets{0xFF, 0}));
    change({0xD8, 0x02, 0x12, 0x34});
    EXPECT_EQ(command({0x03, 0x01, 0xFF, 0xFF}, 2), (Octets{0, 0xFF}));
    EXPECT_EQ(command({0x03, 0x02, 0xFF, 0xFF}, 2), (Octets{0xFF, 0}));
    change({0xC7});
    EXPECT_EQ(command({0x03, 0x03, 0, 0}, 1), Octets{0xFF});
}

TEST_F(ZynqQspiBench, KeepsTheFlashsConfiguration) {
    change({0x01, 0x00, 0x82});
    EXPECT_EQ(command({0x35}, 1), Octets{0x82});
}

TEST_F(ZynqQspiBench, InterruptsWhenTheAnswersReachTheThreshold) {
    bus.write(CONFIG, kSelected | 1 << 3); // a quarter of the reference clock
    bus.write(RX_THRESHOLD, 3);
    bus.write(UNMASK, kRxReady);
    for (const uint32_t word : {0x03, 0, 0, 0}) {
        bus.write(TXD0, word);
    }
    EXPECT_TRUE(rises_after(qspi.irq, 3 * 4 * 2 * kByteCycles));
    EXPECT_EQ(bus.read(STATUS), kRxReady);
    run(4 * 2 * kByteCycles);
    EXPECT_EQ(bus.read(STATUS), kRxReady | kTxEmpty);
    bus.write(MASK, kRxReady);
    EXPECT_FALSE(qspi.irq.read());
    EXPECT_TRUE(nothing_scheduled());
}

TEST_F(ZynqQspiBench, WaitsForAManualStartAndSelectsByItself) {
    const uint32_t config = (kSelected & ~bit(14)) | bit(15);
    bus.write(CONFIG, config);
    for (int twice = 0; twice < 2; ++twice) {
        bus.write(TXD0, 0x9F);
        run(1000);
        EXPECT_EQ(bus.read(STATUS), 0U);
        bus.write(CONFIG, config | bit(16));
        run(4 * kByteCycles);
        EXPECT_EQ(bus.read(RXD), 0x1820'01FFU);
    }
}

TEST_F(ZynqQspiBench, HoldsSixtyThreeWordsEachWay) {
    for (int i = 0; i < 100; ++i) {
        bus.write(TXD0, 0);
    }
    EXPECT_EQ(bus.read(STATUS), bit(3));
    run(100 * 4 * kByteCycles);
    EXPECT_EQ(bus.read(STATUS), kTxEmpty | kRxReady | bit(5));
    bus.write(TXD0, 0);
    run(4 * kByteCycles);
    EXPECT_TRUE(has_bit(bus.read(STATUS), 0));
    bus.write(STATUS, 1);
    EXPECT_FALSE(has_bit(bus.read(STATUS), 0));
}

TEST_F(ZynqQspiBench, OpensAReadOnlyWindowInLinearModeOnly) {
    load(0x50'0000, {1, 2, 3, 4});
    window.read(0x50'0000);
    EXPECT_FALSE(window.ok());
    EXPECT_FALSE(window.request_dmi(0x50'0000));

    bus.write(LINEAR, 0x8000'016B);
    window.write(0x50'0000, 0);
    EXPECT_FALSE(window.ok());
    EXPECT_EQ(window.read(0x50'0000), 0x0403'0201U);
    ASSERT_TRUE(window.request_dmi(0x50'0002));
    EXPECT_FALSE(window.dmi.is_write_allowed());
    const uint8_t* first = window.dmi.get_dmi_ptr() + (0x50'0000 - window.dmi.get_start_address());
    load(0xF0'0000, {0}); // the pointer outlasts the use of more flash
    EXPECT_EQ(Octets(first, first + 5), (Octets{1, 2, 3, 4, 0xFF}));

    window.invalidated.clear();
    bus.write(ENABLE, 0);
    EXPECT_EQ(window.invalidated.size(), 1U);
}

TEST_F(ZynqQspiBench, TimesTheWindowByTheCommandAndTheDivider) {
    const auto cycles = [&] { return std::pair(timing.seek_cycles, timing.word_cycles); };
    bus.write(LINEAR, 0x8000'0003);
    EXPECT_EQ(cycles(), std::pair(2U * 32, 2U * 32));
    bus.write(LINEAR, 0x8000'016B);
    EXPECT_EQ(cycles(), std::pair(2U * 40, 2U * 8));
    bus.write(LINEAR, 0x82FF'02EB);
    bus.write(CONFIG, kSelected | 2 << 3);
    EXPECT_EQ(cycles(), std::pair(8U * (8 + 6 + 6), 8U * 8));
}

TEST_F(ZynqQspiBench, SurvivesRandomTraffic) {
    reset();
    check_random_traffic();
}

} // namespace twoworlds::zynq7000::qspi_bench
