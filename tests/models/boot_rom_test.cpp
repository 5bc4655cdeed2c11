#include <openssl/core_names.h>
#include <openssl/rsa.h>

#include "boot_bench.h"

namespace twoworlds::zynq7000::boot_bench {

class Signer {
  public:
    Words public_key() const {
        BIGNUM* modulus = nullptr;
        EVP_PKEY_get_bn_param(key_.get(), OSSL_PKEY_PARAM_RSA_N, &modulus);
        Bytes block(0x240);
        BN_bn2lebinpad(modulus, block.data(), 0x100);
        BN_free(modulus);
        block[0x200] = block[0x202] = 1;
        return as_words(block);
    }

    Words sign(const Words& message) const {
        Bytes signature(0x100);
        size_t length = signature.size();
        EVP_MD_CTX* signer = EVP_MD_CTX_new();
        EVP_DigestSignInit(signer, nullptr, EVP_sha256(), nullptr, key_.get());
        EVP_DigestSign(signer, signature.data(), &length, as_bytes(message).data(),
                       4 * message.size());
        EVP_MD_CTX_free(signer);
        return as_words({signature.rbegin(), signature.rend()});
    }

  private:
    std::shared_ptr<EVP_PKEY> key_{EVP_RSA_gen(2048), EVP_PKEY_free};
};

const Signer& signer(unsigned which) {
    static const std::array<Signer, 2> both;
    return both[which];
}

struct Image {
    static constexpr uint32_t kFsblAt = 0x900;
    static constexpr uint32_t kEfuse = 0xA5C3'C5A3;
    static constexpr uint32_t kBattery = 0x3A5C'3C5A;

    explicit Image(const Words& fsbl, uint32_t key_source = 0) : words(kFsblAt / 4, ~0U) {
        append(words, key_source == 0
                          ? fsbl
                          : encrypted(fsbl, key_source == kEfuse ? kEfuseKey : kBatteryKey));
        const auto length = static_cast<uint32_t>(4 * fsbl.size());
        const auto stored = static_cast<uint32_t>(4 * words.size() - kFsblAt);
        const Words fields{0xAA99'5566, 0x584C'4E58, key_source, 0, kFsblAt, length, 0, 0, stored};
        std::copy(fields.begin(), fields.end(), &words[0x20 / 4]);
        with(0x44, 1);
    }

    // Keeps the header's checksum right.
    Image& with(uint32_t offset, uint32_t value) {
        words[offset / 4] = value;
        words[0x48 / 4] = ~std::accumulate(&words[0x20 / 4], &words[0x48 / 4], 0U);
        return *this;
    }

    Image& signed_by(const Signer& primary, const Signer& secondary) {
        words.resize((words.size() + 15) / 16 * 16 + 16);
        append(words, primary.public_key());
        append(words, secondary.public_key());
        append(words, primary.sign(secondary.public_key()));
        Words covered = words;
        covered.erase(covered.begin() + 0x8A0 / 4, covered.begin() + kFsblAt / 4);
        append(words, secondary.sign(covered));
        return *this;
    }

    Words words;
};

Secrets demanding_rsa() {
    Secrets secrets = Chip::keys();
    secrets.rsa_required = true;
    secrets.ppk_hash = sha256(as_bytes(signer(0).public_key()));
    return secrets;
}

struct BootedChip : Chip {
    explicit BootedChip(const Image& image, const Secrets& secrets = keys()) : Chip(secrets) {
        put(Qspi::kWindow, image.words);
        boot();
    }

    void boot() {
        rom.boot();
        duration = finish();
    }

    Words in_ocm(uint32_t offset, size_t count) {
        return get(AddressMap::kOcmBase + offset, count);
    }

    testing::AssertionResult refused(uint32_t code, const std::string& words) {
        const uint32_t shown = cpu.read(kSlcr + Slcr::REBOOT_STATUS) & 0xFFFF;
        const bool blank = in_ocm(0, AddressMap::kOcmSize / 4) == Words(AddressMap::kOcmSize / 4);
        return testing::AssertionResult(!entry && blank && shown == code && locked_down_for(words))
               << hex_text(shown) << ", " << reason;
    }

    Tick duration = 0;
};

Words fsbl() { return counting(100); }

TEST(BootRomBench, CopiesAPlainFsblAndStartsItWhenTheFlashHasBeenRead) {
    BootedChip chip(Image(counting(0x8000)).with(0x3C, 0x40));
    EXPECT_EQ(chip.entry, 0x40U);
    EXPECT_EQ(chip.in_ocm(0, 0x8000), counting(0x8000));
    const double quad_read = 16.0 * (0x8000 + 0x8A0 / 4.0) * chip.clock.period();
    EXPECT_NEAR(chip.duration, quad_read, 0.03 * quad_read);
    EXPECT_EQ(chip.cpu.read(0xFFFF'FFF0), BootRom::kWaitLoop);
    EXPECT_EQ(chip.cpu.read(Chip::kSlcr + Slcr::OCM_CFG), 0x18U);
    EXPECT_EQ(chip.cpu.read(Chip::kSlcr + Slcr::SLCR_LOCKSTA), 1U);
    EXPECT_EQ(chip.cpu.read(Chip::kDevcfg) & 0x1EFF, 0x7FU);
    EXPECT_EQ(chip.cpu.read(Chip::kDevcfg + 4), 0x1AU);
}

TEST(BootRomBench, ExecutesInPlace) {
    BootedChip chip(Image(fsbl()).with(0x34, 0).with(0x3C, Qspi::kWindow + Image::kFsblAt));
    EXPECT_EQ(chip.cpu.read(chip.entry.value_or(0)), fsbl()[0]);
    EXPECT_EQ(chip.in_ocm(0, 1), Words{0});
}

TEST(BootRomBench, WritesTheHeadersRegistersUpToTheEndMarker) {
    const uint32_t uart_clock = Chip::kSlcr + Slcr::UART_CLK_CTRL;
    BootedChip chip(
        Image(fsbl()).with(0xA0, uart_clock).with(0xA4, 0x1402).with(0xB0, Chip::kDevcfg));
    EXPECT_TRUE(chip.entry) << chip.reason;
    EXPECT_EQ(chip.cpu.read(uart_clock), 0x1402U);
}

TEST(BootRomBench, RefusesHeadersThatAskForTooMuch) {
    struct Case {
        uint32_t offset;
        uint32_t value;
        uint32_t code;
    };
    for (const Case& bad : {Case{0x20, 0, 0x200C},
                            {0x24, 0, 0x200C},
                            {0x30, 0x40, 0x2102},
                            {0x30, 0xFFFF'FFC0, 0x2102},
                            {0x30, 0x904, 0x2103},
                            {0x34, 0x3'0004, 0x2106},
                            {0x38, 0x2'FFFC, 0x2109},
                            {0x3C, 0x3'0000, 0x2108},
                            {0x40, 4, 0x2106},
                            {0xA0, Chip::kDevcfg, 0x2111},
                            {0xA0, 0xF800'0200, 0x2111},
                            {0xA0, 0xF800'0910, 0x2111},
                            {0xA0, 0x0000'0000, 0x2111}}) {
        EXPECT_TRUE(BootedChip(Image(fsbl()).with(bad.offset, bad.value))
                        .refused(bad.code, "at offset " + hex_text(bad.offset)));
    }
    EXPECT_TRUE(BootedChip(Image(fsbl()).with(0xA0, 0xE000'D014).with(0xA4, 0))
                    .refused(0x2111, "flash cannot be read"));
    EXPECT_TRUE(
        BootedChip(Image(fsbl()).with(0x20, 0).with(0x24, 0)).refused(0x200C, "no boot header"));
}

TEST(BootRomBench, SearchesOnFromTheMultibootOffset) {
    Image flash(fsbl());
    flash.words[0x48 / 4] ^= 1;
    for (const uint32_t index : {2, 5}) {
        flash.words.resize(index * 0x8000 / 4);
        append(flash.words, Image(Words{index}).words);
    }
    BootedChip chip(flash);
    EXPECT_EQ(chip.in_ocm(0, 1), Words{2});
    EXPECT_EQ(chip.cpu.read(Chip::kDevcfg + 0x2C), 2U);
    chip.cpu.write(Chip::kDevcfg + 0x2C, 3);
    chip.system_reset();
    chip.boot();
    EXPECT_EQ(chip.in_ocm(0, 1), Words{5});
    chip.cpu.write(Chip::kDevcfg + 0x2C, 0x1FFF);
    chip.system_reset();
    chip.boot();
    EXPECT_TRUE(chip.refused(0x200C, "no boot header"));
}

TEST(BootRomBench, DecryptsWithEitherKeyAndClosesTheDebugPort) {
    for (const uint32_t source : {Image::kEfuse, Image::kBattery}) {
        BootedChip chip(Image(fsbl(), source));
        EXPECT_EQ(chip.entry, 0U) << chip.reason;
        EXPECT_EQ(chip.in_ocm(0, fsbl().size()), fsbl());
        EXPECT_EQ(chip.cpu.read(Chip::kDevcfg) & 0x1EFF,
                  0xE80 | bit_if(source == Image::kEfuse, 12));
    }
}

TEST(BootRomBench, GivesAnEncryptedImagesHeaderNoSay) {
    const auto image = [] { return Image(fsbl(), Image::kEfuse); };
    EXPECT_TRUE(BootedChip(image().with(0x28, Image::kBattery)).refused(0x210B, "HMAC"));
    EXPECT_TRUE(BootedChip(image().with(0x34, 40)).refused(0x210B, "400 bytes, not the 40"));
    EXPECT_TRUE(BootedChip(image().with(0x34, 0)).refused(0x210A, "in place"));
    EXPECT_TRUE(BootedChip(image().with(0x38, 64)).refused(0x2109, "must be 0"));
    EXPECT_TRUE(BootedChip(image().with(0x3C, 64)).refused(0x200F, "must be 0"));
}

TEST(BootRomBench, ObeysTheSecureBootFuse) {
    Secrets secrets = Chip::keys();
    secrets.secure_boot_only = true;
    for (const uint32_t source : {0U, Image::kBattery}) {
        EXPECT_TRUE(BootedChip(Image(fsbl(), source), secrets).refused(0x2200, "fuse"));
    }
    BootedChip chip(Image(fsbl(), Image::kEfuse), secrets);
    EXPECT_TRUE(chip.entry);
    EXPECT_TRUE(has_bit(chip.cpu.read(Chip::kDevcfg + 0x14), 2));
}

TEST(BootRomBench, LetsNoResetEndASecureBootOrALockdown) {
    BootedChip chip(Image(fsbl(), Image::kEfuse));
    chip.put(Qspi::kWindow, Image(fsbl()).words);
    chip.system_reset();
    chip.boot();
    EXPECT_TRUE(chip.refused(0x2200, "first boot"));
    chip.put(Qspi::kWindow, Image(fsbl(), Image::kEfuse).words);
    chip.system_reset();
    chip.boot();
    EXPECT_FALSE(chip.entry);
}

TEST(BootRomBench, ChecksTheChainOfSignaturesAndLeavesTheCertificate) {
    const Image good = Image(fsbl()).signed_by(signer(0), signer(1));
    {
        BootedChip chip(good, demanding_rsa());
        EXPECT_EQ(chip.entry, 0U) << chip.reason;
        EXPECT_EQ(chip.in_ocm(0x1C0 + 0x40, 0x90), signer(0).public_key());
        EXPECT_EQ(chip.cpu.read(0xF800'D010), bit(10));
    }
    const uint32_t certificate = Image::kFsblAt + 0x1C0;
    for (const auto& [offset, words] : {std::pair{0x50U, "the boot header and the FSBL"},
                                        {Image::kFsblAt, "the boot header and the FSBL"},
                                        {certificate + 0x40, "primary key"},
                                        {certificate + 0x280, "secondary key"}}) {
        EXPECT_TRUE(
            BootedChip(Image(good).with(offset, 5), demanding_rsa()).refused(0xE00C, words));
    }
    for (const Image& other : {Image(fsbl()), Image(fsbl()).signed_by(signer(1), signer(1))}) {
        EXPECT_TRUE(BootedChip(other, demanding_rsa()).refused(0xE00C, "primary key"));
    }
}

TEST(BootRomBench, FallsBackFromAForgedImage) {
    Image flash = Image(Words{1}).signed_by(signer(1), signer(1));
    flash.words.resize(0x8000 / 4);
    append(flash.words, Image(Words{2}).signed_by(signer(0), signer(1)).words);
    EXPECT_EQ(BootedChip(flash, demanding_rsa()).in_ocm(0, 1), Words{2});
}

TEST(BootImageBench, KeepsWhateverItAcceptsInsideTheOcmAndTheFlash) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    const Image good = Image(fsbl()).signed_by(signer(0), signer(1));
    const Digest ppk_hash = demanding_rsa().ppk_hash;
    unsigned accepted = 0;
    for (unsigned round = 0; round < 3000; ++round) {
        Image image = good;
        for (unsigned changes = 1 + random() % 3; changes != 0; --changes) {
            const uint32_t offset = 0x28 + 4 * (random() % (round % 2 == 0 ? 7 : 40));
            const uint32_t small = static_cast<uint32_t>(random()) >> random() % 32;
            image.with(offset, random() % 4 == 0 ? ~small : small);
        }
        Bytes bytes = as_bytes(image.words);
        bytes.resize(round % 8 == 0 ? random() % 0x48 : bytes.size());
        try {
            const BootHeader header(bytes, 0x8000 * (random() % 512), true);
            ++accepted;
            ASSERT_LE(uint64_t{header.load_address} + header.total_length, 0x3'0000U);
            ASSERT_LE(header.length, header.certificate_at);
            ASSERT_LE(uint64_t{header.fsbl_offset} + header.total_length, Qspi::kFlashSize);
            const Words stored(image.words.begin() + Image::kFsblAt / 4, image.words.end());
            ASSERT_TRUE(image.words == good.words || header.forgery(as_bytes(stored), ppk_hash))
                << "in round " << round;
        } catch (const BootError& error) {
            ASSERT_NE(std::string(error.what()).find("at offset"), std::string::npos);
        }
    }
    EXPECT_GT(accepted, 300U);
}

TEST(BootImageBench, DecryptsAChangedStreamToTheSameOrToNothing) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    const Words good = encrypted(fsbl(), kEfuseKey);
    const size_t iv_packet = 3;
    for (size_t at = 0; at < good.size(); ++at) {
        Words stream = good;
        stream[at] ^= bit(random() % 32);
        FpgaConfiguration fpga;
        for (const uint32_t word : stream) {
            if (fpga.accept(word, &kEfuseKey)) {
                break;
            }
        }
        const bool framing = at <= iv_packet || at == iv_packet + 5;
        EXPECT_TRUE(fpga.output.empty() || (framing && fpga.output == fsbl())) << "word " << at;
    }
}

TEST(BootImageBench, RejectsSenselessKeys) {
    const Bytes ones(256, 0xFF);
    for (const Bytes& modulus : {Bytes(256), Bytes{2}, ones}) {
        for (const Bytes& exponent : {Bytes(4), Bytes{1}, Bytes(4, 0xFF)}) {
            EXPECT_FALSE(rsa_verify(modulus, exponent, ones, ones));
        }
    }
}

TEST(SecretsBench, ReadsHexadecimalSettingsAndNamesABadOne) {
    const auto with_key = [](const std::string& digits) {
        return Secrets(Parameters({{"rsa_required", uint64_t{0}},
                                   {"secure_boot_only", uint64_t{0}},
                                   {"ppk_hash", ""},
                                   {"efuse_key", digits},
                                   {"battery_key", ""}}));
    };
    EXPECT_EQ(with_key("aB01" + std::string(60, '0')).efuse_key, (Key{0xAB, 1}));
    for (const std::string& bad : {std::string("00"), "0x" + std::string(62, '0')}) {
        try {
            with_key(bad);
            ADD_FAILURE() << bad;
        } catch (const std::invalid_argument& error) {
            EXPECT_NE(std::string(error.what()).find("boot.efuse_key"), std::string::npos);
        }
    }
}

} // namespace twoworlds::zynq7000::boot_bench
