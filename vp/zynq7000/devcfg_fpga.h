#pragma once

#include <optional>
#include <string>

#include "zynq7000/crypto.h"

namespace twoworlds::zynq7000 {

using Words = std::vector<uint32_t>;

// The FPGA's configuration logic, which is all of the FPGA that is modelled. It follows a
// bitstream's packets far enough to raise DONE, and it holds the chip's only AES and HMAC engines:
// an encrypted partition for the processors is a bitstream that asks for its data to be sent back.
// Unlike silicon, it lets no plaintext out before the HMAC has been checked.
class FpgaConfiguration {
  public:
    static constexpr uint32_t kMostCipherBytes = 32 << 20;

    // Without a key, the AES engine is off. Returns what is wrong, if decryption fails.
    std::optional<std::string> accept(uint32_t word, const Key* key);

    bool done() const { return done_; }

    // For the processors, from the latest ciphertext.
    Words output;

  private:
    enum Register : uint8_t { CMD = 0x04, CBC = 0x0B, TO_PROCESSORS = 0x0F, DWC = 0x1A };

    void follow_packets(uint32_t word, bool decrypted);
    void write(uint32_t word, bool decrypted);
    std::optional<std::string> decrypt(const Key& key);

    bool synchronised_ = false;
    bool done_ = false;
    uint32_t register_ = 0;
    uint32_t packet_words_ = 0; // still to come
    std::array<uint32_t, 4> iv_{};
    uint32_t cipher_words_ = 0; // in all
    Words ciphertext_;
};

} // namespace twoworlds::zynq7000
