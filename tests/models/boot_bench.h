// The devices that take part in a Zynq's boot, and images for them. The images are made here;
// tests/zynq checks the same models against bootgen's.
#pragma once

#include <cstring>
#include <numeric>
#include <openssl/evp.h>

#include "bench.h"
#include "memory/ram.h"
#include "zynq7000/address_map.h"
#include "zynq7000/boot_rom.h"
#include "zynq7000/qspi.h"

namespace twoworlds::zynq7000::boot_bench {

constexpr uint32_t kNoOperation = 0x2000'0000;
constexpr Key kEfuseKey{1, 2, 3};
constexpr Key kBatteryKey{4, 5, 6};

inline void append(Words& words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
}

inline Words counting(size_t count) {
    Words words(count);
    std::iota(words.begin(), words.end(), 0xC0DE'0000);
    return words;
}

inline Bytes as_bytes(const Words& words) {
    Bytes bytes(4 * words.size());
    std::memcpy(bytes.data(), words.data(), bytes.size());
    return bytes;
}

inline Words as_words(const Bytes& bytes) {
    Words words(bytes.size() / 4);
    std::memcpy(words.data(), bytes.data(), 4 * words.size());
    return words;
}

inline Words byte_swapped(Words words) {
    for (uint32_t& word : words) {
        word = __builtin_bswap32(word);
    }
    return words;
}

inline Bytes bit_swapped(Bytes bytes) {
    for (uint8_t& byte : bytes) {
        uint8_t swapped = 0;
        for (unsigned n = 0; n < 8; ++n) {
            swapped |= bit_if(has_bit(byte, n), 7 - n);
        }
        byte = swapped;
    }
    return bytes;
}

// Configuration packets, in a stream that decrypts to them.
inline Words encrypted_packets(Words message, const Key& key) {
    message.resize((message.size() + 15) / 16 * 16, kNoOperation);
    Key hmac_key{};
    hmac_key.fill(0x77);
    const Digest digest = hmac_sha256(hmac_key, as_bytes(byte_swapped(message)));
    const auto padded_key = [](uint32_t pad) {
        Words block(16, pad);
        std::fill_n(block.begin(), 8, pad ^ 0x7777'7777);
        return block;
    };
    const auto sha_padding = [](size_t words, uint32_t bits) {
        Words block(words);
        block.front() = 0x8000'0000;
        block.back() = bits;
        return block;
    };
    Words plain;
    for (const Words& part :
         {padded_key(0x3636'3636), message, sha_padding(16, 512 + 32 * message.size()), Words(64),
          padded_key(0x5C5C'5C5C), Words(8), sha_padding(8, 768),
          byte_swapped(as_words({digest.begin(), digest.end()}))}) {
        append(plain, part);
    }

    const Words iv{11, 22, 33, 44};
    Bytes text = bit_swapped(as_bytes(plain));
    int length = 0;
    EVP_CIPHER_CTX* cipher = EVP_CIPHER_CTX_new();
    EVP_EncryptInit(cipher, EVP_aes_256_cbc(), key.data(), bit_swapped(as_bytes(iv)).data());
    EVP_EncryptUpdate(cipher, text.data(), &length, text.data(), text.size());
    EVP_CIPHER_CTX_free(cipher);

    Words stream{~0U, 0xAA99'5566, kNoOperation, 0x3001'6004};
    append(stream, iv);
    append(stream, {0x3003'4001, static_cast<uint32_t>(plain.size())});
    append(stream, as_words(bit_swapped(text)));
    return stream;
}

inline Words packets_for_processors(const Words& payload) {
    Words packets{0x3001'E000, 0x5000'0000 + static_cast<uint32_t>(payload.size())};
    append(packets, payload);
    return packets;
}

inline Words encrypted(const Words& payload, const Key& key) {
    return encrypted_packets(packets_for_processors(payload), key);
}

struct Chip {
    static constexpr uint32_t kDevcfg = 0xF800'7000;
    static constexpr uint32_t kSlcr = 0xF800'0000;
    static constexpr uint32_t kDdrSize = 16 << 20;

    static Secrets keys() {
        Secrets secrets;
        secrets.efuse_key = kEfuseKey;
        secrets.battery_key = kBatteryKey;
        return secrets;
    }

    explicit Chip(const Secrets& secrets = keys())
        : devcfg("devcfg", secrets, clock), efuse("efuse", secrets), rom("rom", secrets, devcfg) {
        Slave& fast = matrix.add_slave({"fast", &matrix.add_port({"fast"}), &clock, 1});
        fast.words_at_once = 4;
        matrix.map(ddr.socket, {0}, kDdrSize, fast);
        matrix.map(ocm.socket, {AddressMap::kOcmBase}, AddressMap::kOcmSize, fast);
        matrix.map(qspi.linear, {Qspi::kWindow}, Qspi::kFlashSize, flash_timing);
        for (const auto& [device, base] : {std::pair<Peripheral*, uint32_t>{&slcr, kSlcr},
                                           {&devcfg, kDevcfg},
                                           {&efuse, 0xF800'D000},
                                           {&qspi, 0xE000'D000}}) {
            matrix.map(device->socket, {base}, 0x1000, fast);
        }
        matrix.add_master(cpu.socket, clock);
        matrix.add_master(view.out, clock);
        cpu.sideband.timed = true;
        devcfg.dma.bind(view.in);
        devcfg.irq.bind(irq);
        qspi.irq.bind(qspi_irq);
        rom.start_cores = [this](uint32_t address) { entry = address; };
        rom.on_lockdown = [this](const std::string& why) { reason = why; };
        sc_core::sc_start(sc_core::SC_ZERO_TIME);
    }

    // On the matrix, where the OCM is always high.
    void put(uint32_t address, const Words& words) {
        Bytes bytes = as_bytes(words);
        EXPECT_TRUE(matrix.backdoor(tlm::TLM_WRITE_COMMAND, address, bytes.data(), bytes.size(),
                                    Backdoor::Loader));
    }

    Words get(uint32_t address, size_t count) {
        Bytes bytes(4 * count);
        EXPECT_TRUE(matrix.backdoor(tlm::TLM_READ_COMMAND, address, bytes.data(), bytes.size(),
                                    Backdoor::Loader));
        return as_words(bytes);
    }

    // Returns how long it took until nothing was left to do.
    static Tick finish() {
        const Tick start = kernel_time();
        for (settle(); !nothing_scheduled(); settle()) {
            sc_core::sc_start(sc_core::sc_time_to_pending_activity());
        }
        return kernel_time() - start;
    }

    void system_reset() {
        entry.reset();
        devcfg.reset();
        qspi.reset();
        slcr.soft_reset(Slcr::ResetCause::Software);
    }

    bool locked_down_for(const std::string& words) const {
        return reason.find(words) != std::string::npos;
    }

    Kernel kernel;
    Kernel::Scope scope{kernel};
    Clock clock{200'000'000};
    Matrix matrix{"matrix", 0};
    Slave& flash_timing = matrix.add_slave({"flash", &matrix.add_port({"flash"}), &clock});
    Ram ddr{"ddr", kDdrSize};
    Ram ocm{"ocm", AddressMap::kOcmSize};
    Slcr slcr{"slcr", 1};
    AddressMap map{slcr, kDdrSize, [](uint32_t) { return false; }};
    DeviceView view{"view", map};
    Qspi qspi{"qspi", flash_timing};
    Devcfg devcfg;
    Efuse efuse;
    BootRom rom;
    Probe cpu{"cpu"};
    sc_core::sc_signal<bool> irq{"irq"};
    sc_core::sc_signal<bool> qspi_irq{"qspi_irq"};
    std::optional<uint32_t> entry;
    std::string reason;
};

} // namespace twoworlds::zynq7000::boot_bench
