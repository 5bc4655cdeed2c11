// The algorithms of the Zynq's secure boot, on top of OpenSSL.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace twoworlds::zynq7000 {

using Bytes = std::vector<uint8_t>;
using Digest = std::array<uint8_t, 32>;
using Key = std::array<uint8_t, 32>;
using AesBlock = std::array<uint8_t, 16>;

Digest sha256(const Bytes& message);
Digest hmac_sha256(const Key& key, const Bytes& message);
// AES-256-CBC without padding. A last, incomplete block is dropped.
Bytes aes_decrypt(const Key& key, const AesBlock& iv, const Bytes& ciphertext);
// PKCS#1 v1.5 with SHA-256. The three numbers are little-endian. False also for a senseless key.
bool rsa_verify(const Bytes& modulus, const Bytes& exponent, const Bytes& signature,
                const Bytes& message);

} // namespace twoworlds::zynq7000
