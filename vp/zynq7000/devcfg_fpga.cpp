#include "zynq7000/devcfg_fpga.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/bits.h"

namespace twoworlds::zynq7000 {

namespace bitstream {

constexpr uint32_t kSync = 0xAA99'5566;
constexpr uint32_t kStart = 0x05;
constexpr uint32_t kDesync = 0x0D;

// Around the message, the plaintext spells out every other block that HMAC-SHA-256 hashes.
constexpr size_t kHeadBytes = 64;
constexpr size_t kTailBytes = 480;

// The AES engine takes each byte's bits in the opposite order.
void mirror(Bytes& bytes) {
    for (uint8_t& byte : bytes) {
        byte = (byte & 0x0F) << 4 | byte >> 4;
        byte = (byte & 0x33) << 2 | (byte >> 2 & 0x33);
        byte = (byte & 0x55) << 1 | (byte >> 1 & 0x55);
    }
}

Bytes mirrored(const uint32_t* words, size_t count) {
    Bytes bytes(4 * count);
    std::memcpy(bytes.data(), words, bytes.size());
    mirror(bytes);
    return bytes;
}

void append_padded_key(Bytes& bytes, const Key& key, uint8_t pad) {
    for (const uint8_t byte : key) {
        bytes.push_back(byte ^ pad);
    }
    bytes.insert(bytes.end(), key.size(), pad);
}

void append_sha_padding(Bytes& bytes, size_t length, uint64_t hashed_bytes) {
    bytes.push_back(0x80);
    bytes.resize(bytes.size() + length - 9);
    for (int shift = 56; shift >= 0; shift -= 8) {
        bytes.push_back(8 * hashed_bytes >> shift);
    }
}

// `plain` has its words' highest bytes first.
bool authentic(const Bytes& plain) {
    if (plain.size() < kHeadBytes + kTailBytes) {
        return false;
    }
    Key key{};
    std::transform(plain.begin(), plain.begin() + key.size(), key.begin(),
                   [](uint8_t byte) { return byte ^ 0x36; });
    const Bytes message(plain.begin() + kHeadBytes, plain.end() - kTailBytes);
    const Digest digest = hmac_sha256(key, message);

    Bytes expected;
    append_padded_key(expected, key, 0x36);
    expected.insert(expected.end(), message.begin(), message.end());
    append_sha_padding(expected, 64, expected.size());
    expected.resize(expected.size() + 256);
    append_padded_key(expected, key, 0x5C);
    expected.resize(expected.size() + digest.size()); // where the inner hash goes
    append_sha_padding(expected, 32, 64 + digest.size());
    expected.insert(expected.end(), digest.begin(), digest.end());
    return plain == expected;
}

} // namespace bitstream

std::optional<std::string> FpgaConfiguration::accept(uint32_t word, const Key* key) {
    if (cipher_words_ == 0) {
        follow_packets(word, false);
        return std::nullopt;
    }
    if (key == nullptr) {
        return "it is encrypted, but the AES engine is off after a boot that was not";
    }
    if (cipher_words_ > kMostCipherBytes / 4) {
        return "its ciphertext claims to be longer than the 32 MiB that are modelled";
    }
    ciphertext_.push_back(word);
    return ciphertext_.size() == cipher_words_ ? decrypt(*key) : std::nullopt;
}

void FpgaConfiguration::follow_packets(uint32_t word, bool decrypted) {
    if (!synchronised_) {
        synchronised_ = word == bitstream::kSync;
        packet_words_ = 0;
        return;
    }
    if (packet_words_ != 0) {
        --packet_words_;
        write(word, decrypted);
        return;
    }
    const uint32_t type = field(word, 31, 29);
    const bool writes = field(word, 28, 27) == 2;
    if (type == 1 && writes) {
        register_ = field(word, 17, 13);
        packet_words_ = field(word, 10, 0);
    } else if (type == 2 && writes) { // a longer count for the same register
        packet_words_ = field(word, 26, 0);
    }
}

void FpgaConfiguration::write(uint32_t word, bool decrypted) {
    if (register_ == CMD && word == bitstream::kStart) {
        done_ = true;
    } else if (register_ == CMD && word == bitstream::kDesync) {
        synchronised_ = false;
    } else if (register_ == CBC) {
        iv_ = {iv_[1], iv_[2], iv_[3], word};
    } else if (register_ == DWC && !decrypted) {
        cipher_words_ = word;
        packet_words_ = 0;
    } else if (register_ == TO_PROCESSORS && decrypted) {
        output.push_back(word);
    }
}

std::optional<std::string> FpgaConfiguration::decrypt(const Key& key) {
    using namespace bitstream;
    AesBlock iv{};
    std::copy_n(mirrored(iv_.data(), iv_.size()).begin(), iv.size(), iv.begin());
    Bytes plain = aes_decrypt(key, iv, mirrored(ciphertext_.data(), ciphertext_.size()));
    cipher_words_ = 0;
    ciphertext_ = Words();
    output.clear();

    mirror(plain);
    for (auto word = plain.begin(); word != plain.end(); word += 4) {
        std::reverse(word, word + 4);
    }
    if (!authentic(plain)) {
        return "its HMAC is wrong, so it was changed, cut short, or encrypted with another key";
    }
    for (size_t at = kHeadBytes; at < plain.size() - kTailBytes; at += 4) {
        uint32_t word = 0;
        std::memcpy(&word, &plain[at], 4);
        follow_packets(__builtin_bswap32(word), true);
    }
    return std::nullopt;
}

} // namespace twoworlds::zynq7000
