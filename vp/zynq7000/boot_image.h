// The part of a BOOT.BIN that the BootROM reads: the boot header, and the certificate that follows
// a signed first-stage boot loader (FSBL).
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "zynq7000/crypto.h"

namespace twoworlds::zynq7000 {

// As messages write addresses and offsets.
std::string hex_text(uint32_t number);

struct BootError : std::runtime_error {
    // What REBOOT_STATUS shows afterwards.
    enum Code : uint16_t {
        NO_HEADER = 0x200C,
        NO_AUTHENTIC_HEADER = 0xE00C,
        ENCRYPTED_ENTRY = 0x200F,
        FSBL_OFFSET = 0x2102,
        FSBL_ALIGNMENT = 0x2103,
        FSBL_LENGTH = 0x2106,
        ENTRY = 0x2108,
        LOAD_ADDRESS = 0x2109,
        SECURE_IN_PLACE = 0x210A,
        DECRYPTION = 0x210B,
        REGISTER_ADDRESS = 0x2111,
        SECURITY_MODE = 0x2200,
    };

    BootError(Code code, const std::string& reason) : runtime_error(reason), code(code) {}

    Code code;
};

enum class KeySource : uint8_t { None, Battery, Efuse };

// Offsets are from the start of the flash, and lengths in bytes.
struct BootHeader {
    static constexpr uint32_t kFixedSize = 0x4C; // enough to recognise one
    static constexpr uint32_t kSize = 0x8A0;
    static constexpr uint32_t kKeySourceAt = 0x28;

    struct RegisterWrite {
        uint32_t address;
        uint32_t value;
    };

    // Why these bytes, found at `offset`, are no header.
    static std::optional<std::string> flaw(const Bytes& bytes, uint32_t offset);
    // Whether they were at least meant to be one.
    static bool resembles(const Bytes& bytes);

    // Throws BootError unless the fields describe something that the ROM can load.
    BootHeader(Bytes bytes, uint32_t offset, bool signed_fsbl);

    bool in_place() const { return length == 0; }
    // Why `fsbl`, which is `total_length` long, is not signed by the owner of the primary key.
    std::optional<std::string> forgery(const Bytes& fsbl, const Digest& ppk_hash) const;

    Bytes bytes;
    uint32_t offset;
    KeySource key_source = KeySource::None;
    uint32_t fsbl_offset = 0;
    uint32_t length = 0; // once decrypted
    uint32_t stored_length = 0;
    uint32_t certificate_at = 0; // from the FSBL's start
    uint32_t total_length = 0;   // with the certificate, if there has to be one
    uint32_t load_address = 0;
    uint32_t entry = 0;
    std::vector<RegisterWrite> register_writes;

  private:
    void require(bool holds, BootError::Code code, uint32_t at, const char* field,
                 const char* complaint) const;
    void check_placement() const;
    void read_register_writes();
};

} // namespace twoworlds::zynq7000
