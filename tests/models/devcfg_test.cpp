#include "boot_bench.h"

namespace twoworlds::zynq7000::boot_bench {

class DevcfgBench : public testing::Test, protected Chip {
  protected:
    enum : uint8_t {
        CTRL = 0x00,
        LOCK = 0x04,
        CFG = 0x08,
        INT_STS = 0x0C,
        INT_MASK = 0x10,
        STATUS = 0x14,
        SOURCE = 0x18,
        MULTIBOOT = 0x2C,
        UNLOCK = 0x34,
        MCTRL = 0x80,
    };
    static constexpr uint32_t kFrom = 0x10'0000;
    static constexpr uint32_t kTo = 0x20'0000;
    static constexpr uint32_t kFpga = ~0U;
    static constexpr uint32_t kDone = bit(13) | bit(12);
    static constexpr uint32_t kProgB = bit(30);

    uint32_t read(uint32_t offset) { return cpu.read(kDevcfg + offset); }
    void write(uint32_t offset, uint32_t value) { cpu.write(kDevcfg + offset, value); }
    void set(uint32_t offset, uint32_t bits) { write(offset, read(offset) | bits); }

    void start(uint32_t from, uint32_t to, uint32_t words_in, uint32_t words_out) {
        uint32_t offset = SOURCE;
        for (const uint32_t value : {from | 1, to | 1, words_in, words_out}) {
            write(offset, value);
            offset += 4;
        }
    }

    // Returns the interrupts that it raised.
    uint32_t send(const Words& stream, uint32_t to, uint32_t words_out) {
        put(kFrom, stream);
        write(INT_STS, ~0U);
        start(kFrom, to, stream.size(), words_out);
        finish();
        return read(INT_STS);
    }

    const Words payload = counting(300);
    const Words design{0x3000'4000, 0x5000'0002, 0xAA99'5566, 0x3000'8001, // frames
                       0x3000'8001, 0x05,        0x3000'8001, 0x0D};       // start, and leave
};

TEST_F(DevcfgBench, ComesOutOfResetAsTheManualSays) {
    EXPECT_EQ(read(CTRL), 0x0C00'6000U);
    EXPECT_EQ(read(STATUS), 0x4000'0820U);
    write(MCTRL, 0);
    EXPECT_EQ(read(MCTRL), 0x3000'0100U);
    read(0x100);
    EXPECT_NE(cpu.reply.unmodelled, nullptr);
}

TEST_F(DevcfgBench, CopiesAtThePortsRateBetweenAnyAlignments) {
    put(kFrom + 8, payload);
    set(MCTRL, bit(4));
    write(INT_MASK, ~bit(13));
    start(kFrom + 8, kTo + 100, payload.size(), payload.size());
    EXPECT_FALSE(irq.read());
    const Tick full_rate = finish();
    EXPECT_NEAR(full_rate, 2 * payload.size() * clock.period(), 10 * clock.period());
    EXPECT_EQ(get(kTo + 100, payload.size()), payload);
    EXPECT_EQ(get(kTo + 100 + 4 * payload.size(), 1), Words{0});
    EXPECT_TRUE(irq.read());
    EXPECT_EQ(field(read(STATUS), 31, 28), 0b0101U);
    write(INT_STS, kDone);
    EXPECT_FALSE(irq.read());
    EXPECT_EQ(field(read(STATUS), 31, 28), 0b0100U);

    set(CTRL, bit(25));
    start(kFrom + 8, kTo + 100, payload.size(), payload.size());
    EXPECT_NEAR(finish(), 4 * full_rate, 40 * clock.period());
}

TEST_F(DevcfgBench, CanKeepAnAddressStill) {
    set(MCTRL, bit(4));
    set(CFG, bit(5));
    EXPECT_EQ(send({7, 8, 9}, kTo, 3), kDone);
    EXPECT_EQ(get(kTo, 4), (Words{7, 7, 7, 0}));
}

TEST_F(DevcfgBench, ReportsCommandsThatCannotBeCarriedOut) {
    set(MCTRL, bit(4));
    EXPECT_EQ(send(payload, kTo, 1), bit(15));
    EXPECT_EQ(send(payload, Qspi::kWindow, payload.size()), bit(22));
    write(INT_STS, ~0U);
    start(0xD000'0000, kTo, 0x07FF'FFFF, 0x07FF'FFFF);
    finish();
    EXPECT_EQ(read(INT_STS), bit(20));

    write(INT_STS, ~0U);
    for (int i = 0; i < 3; ++i) {
        start(kFrom, kTo, 100, 100);
    }
    EXPECT_TRUE(has_bit(read(STATUS), 31));
    finish();
    EXPECT_EQ(read(INT_STS), kDone | bit(14));
    EXPECT_EQ(field(read(STATUS), 29, 28), 2U);
}

TEST_F(DevcfgBench, RaisesDoneAfterABitstreamAndDropsItOnProgB) {
    set(CTRL, kProgB);
    EXPECT_TRUE(has_bit(read(STATUS), 4));
    EXPECT_EQ(send(design, kFpga, design.size()), kDone); // not yet synchronised
    EXPECT_EQ(send({~0U, 0xAA99'5566}, kFpga, 0), kDone);
    EXPECT_EQ(send(design, kFpga, design.size()), kDone | bit(2));
    write(INT_STS, ~0U);
    EXPECT_EQ(read(INT_STS), bit(2));
    write(CTRL, read(CTRL) & ~kProgB);
    EXPECT_EQ(read(INT_STS), bit(0));
    EXPECT_FALSE(has_bit(read(STATUS), 4));
}

TEST_F(DevcfgBench, DecryptsPartitionsInPlaceOrElsewhereAndBitstreams) {
    devcfg.select_key(KeySource::Efuse);
    for (const uint32_t to : {kTo, kFrom}) {
        EXPECT_EQ(send(encrypted(payload, kEfuseKey), to, payload.size()), kDone);
        EXPECT_EQ(get(to, payload.size()), payload);
    }
    EXPECT_EQ(send(encrypted_packets(design, kEfuseKey), kFpga, 0), kDone | bit(2));
    EXPECT_EQ(reason, "");
}

TEST_F(DevcfgBench, LocksDownOnAWrongHmacAndLetsNothingOut) {
    devcfg.select_key(KeySource::Battery);
    put(AddressMap::kOcmBase, payload);
    Words stream = encrypted(payload, kBatteryKey);
    stream[200] ^= 1;
    EXPECT_EQ(send(stream, kTo, payload.size()), bit(6));
    EXPECT_TRUE(locked_down_for("0x100000: its HMAC is wrong")) << reason;
    EXPECT_EQ(get(kTo, payload.size()), Words(payload.size()));
    EXPECT_EQ(get(AddressMap::kOcmBase, payload.size()), Words(payload.size()));
    EXPECT_TRUE(has_bit(read(STATUS), 7));
}

TEST_F(DevcfgBench, GivesBackNothingThatWasNotEncryptedOrIsCutShort) {
    devcfg.select_key(KeySource::Efuse);
    Words stream{0xAA99'5566};
    append(stream, packets_for_processors(payload));
    EXPECT_EQ(send(stream, kTo, payload.size()), bit(11));
    stream = encrypted(payload, kEfuseKey);
    stream.pop_back();
    EXPECT_EQ(send(stream, kTo, payload.size()), bit(11));
    EXPECT_EQ(get(kTo, payload.size()), Words(payload.size()));
}

TEST_F(DevcfgBench, RefusesToHoardCiphertext) {
    devcfg.select_key(KeySource::Efuse);
    send({0xAA99'5566, 0x3003'4001, ~0U, 0}, kFpga, 0);
    EXPECT_TRUE(locked_down_for("32 MiB")) << reason;
}

TEST_F(DevcfgBench, KeepsTheKeysFromSoftwareAfterAPlainBoot) {
    rom.skip();
    system_reset();
    write(LOCK, 0);
    set(CTRL, kProgB | 0x1E80);
    EXPECT_EQ(read(CTRL) & 0x1E80, 0U);
    send(encrypted(payload, kBatteryKey), kTo, payload.size());
    EXPECT_TRUE(locked_down_for("AES engine is off")) << reason;
}

TEST_F(DevcfgBench, LocksTheDebugEnables) {
    write(LOCK, 1);
    set(CTRL, 0x7F);
    EXPECT_EQ(read(CTRL) & 0x7F, 0U);
}

TEST_F(DevcfgBench, LocksDownWhenForced) {
    set(CTRL, bit(31));
    EXPECT_TRUE(locked_down_for("FORCE_RST")) << reason;
}

TEST_F(DevcfgBench, LocksDownOnUnequalAesEnables) {
    set(CTRL, bit(10));
    EXPECT_TRUE(locked_down_for("unequal")) << reason;
}

TEST_F(DevcfgBench, TakesNoMoreWritesAfterAWrongUnlockWord) {
    write(UNLOCK, 0x757B'DF0D);
    write(MULTIBOOT, 5);
    write(UNLOCK, 0);
    system_reset();
    write(MULTIBOOT, 6);
    EXPECT_EQ(read(MULTIBOOT), 5U);
    EXPECT_TRUE(has_bit(read(STATUS), 6));
}

// The DMA engine is also aimed at its own registers.
TEST(DevcfgRandomBench, SurvivesRandomCommands) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    for (unsigned round = 0; round < 20; ++round) {
        Chip chip;
        chip.devcfg.select_key(KeySource::Efuse);
        chip.put(0x10'0000, encrypted(counting(20), kEfuseKey));
        for (unsigned step = 0; step < 300 && chip.reason.empty(); ++step) {
            const uint32_t offset = random() % 11 == 0 ? 0x80 : 4 * (random() % 10);
            const std::array<uint32_t, 6> values{
                static_cast<uint32_t>(random()), 1, 200, ~0U, 0x10'0000,
                Chip::kDevcfg + 4 * (step % 10)};
            const uint32_t value = values[random() % values.size()];
            const uint64_t deltas = sc_core::sc_delta_count();
            chip.cpu.write(Chip::kDevcfg + offset, offset == 0 ? value >> 1 | 0x0C00'0000 : value);
            ASSERT_TRUE(chip.cpu.ok());
            sc_core::sc_start(to_sc_time(100 * chip.clock.period()));
            ASSERT_LT(sc_core::sc_delta_count() - deltas, 400U);
        }
        chip.system_reset();
        EXPECT_LE(Chip::finish(), kMicrosecond);
    }
}

} // namespace twoworlds::zynq7000::boot_bench
