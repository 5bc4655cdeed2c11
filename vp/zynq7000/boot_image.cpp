#include "zynq7000/boot_image.h"

#include <algorithm>
#include <cstring>
#include <sstream>

#include "zynq7000/qspi.h"

namespace twoworlds::zynq7000 {

namespace image {

enum HeaderField : uint8_t {
    WIDTH_DETECTION = 0x20,
    IDENTIFICATION = 0x24,
    FSBL_OFFSET = 0x30,
    LENGTH = 0x34,
    LOAD_ADDRESS = 0x38,
    ENTRY = 0x3C,
    STORED_LENGTH = 0x40,
    CHECKSUM = 0x48,
    REGISTER_WRITES = 0xA0,
};

enum CertificateField : uint16_t {
    PRIMARY_KEY = 0x040,
    SECONDARY_KEY = 0x280,
    KEY_SIGNATURE = 0x4C0,
    DATA_SIGNATURE = 0x5C0,
    CERTIFICATE_END = 0x6C0,
};

constexpr uint32_t kWidthDetection = 0xAA99'5566;
constexpr uint32_t kIdentification = 0x584C'4E58;
constexpr uint32_t kBatteryKey = 0x3A5C'3C5A;
constexpr uint32_t kEfuseKey = 0xA5C3'C5A3;
constexpr uint32_t kAlignment = 64;
constexpr uint32_t kFirstFreeOffset = 0x8C0;
constexpr uint32_t kLowOcm = 192 << 10;
constexpr uint32_t kMostCipherOverhead = 0x400;
constexpr uint32_t kKeySize = 0x240;
constexpr uint32_t kNumberSize = 0x100;
constexpr uint32_t kExponentAt = 0x200;

// First and last words: the devices that a boot may need, and parts of the SLCR.
constexpr std::array<std::pair<uint32_t, uint32_t>, 12> kWritableRegisters{{
    {0xE000'1000, 0xE000'1FFC},
    {0xE000'D000, 0xE000'EFFC},
    {0xE010'0004, 0xE010'0054},
    {0xE010'005C, 0xE010'0FFC},
    {0xF800'0100, 0xF800'01AC},
    {0xF800'01B4, 0xF800'01FC},
    {0xF800'0204, 0xF800'0234},
    {0xF800'024C, 0xF800'024C},
    {0xF800'0304, 0xF800'0834},
    {0xF800'0A00, 0xF800'0A8C},
    {0xF800'0AB0, 0xF800'0B74},
    {0xF800'6000, 0xF800'6FFC},
}};

// Past the end, bytes are those of an erased flash.
Bytes slice(const Bytes& bytes, size_t at, size_t length) {
    Bytes part(length, 0xFF);
    if (at < bytes.size()) {
        std::copy_n(&bytes[at], std::min(length, bytes.size() - at), part.begin());
    }
    return part;
}

uint32_t word_at(const Bytes& bytes, size_t at) {
    uint32_t word = 0;
    std::memcpy(&word, slice(bytes, at, 4).data(), 4);
    return word;
}

bool may_write(uint32_t address) {
    return address % 4 == 0 &&
           std::any_of(kWritableRegisters.begin(), kWritableRegisters.end(), [&](auto range) {
               return address >= range.first && address <= range.second;
           });
}

bool signs(const Bytes& key, const Bytes& signature, const Bytes& message) {
    return rsa_verify(slice(key, 0, kNumberSize), slice(key, kExponentAt, 4), signature, message);
}

} // namespace image

std::string hex_text(uint32_t number) {
    std::ostringstream text;
    text << "0x" << std::hex << std::uppercase << number;
    return text.str();
}

bool BootHeader::resembles(const Bytes& bytes) {
    using namespace image;
    return word_at(bytes, WIDTH_DETECTION) == kWidthDetection ||
           word_at(bytes, IDENTIFICATION) == kIdentification;
}

std::optional<std::string> BootHeader::flaw(const Bytes& bytes, uint32_t offset) {
    using namespace image;
    uint32_t sum = 0;
    for (uint32_t at = WIDTH_DETECTION; at < CHECKSUM; at += 4) {
        sum += word_at(bytes, at);
    }
    for (const auto& [name, at, expected] :
         {std::tuple{"width detection word", WIDTH_DETECTION, kWidthDetection},
          {"identification word", IDENTIFICATION, kIdentification},
          {"checksum", CHECKSUM, ~sum}}) {
        if (word_at(bytes, at) != expected) {
            return std::string("the boot header's ") + name + " at offset " +
                   hex_text(offset + at) + " is " + hex_text(word_at(bytes, at)) + ", not " +
                   hex_text(expected);
        }
    }
    return std::nullopt;
}

BootHeader::BootHeader(Bytes header, uint32_t offset, bool signed_fsbl)
    : bytes(std::move(header)), offset(offset) {
    using namespace image;
    if (const uint32_t key = word_at(bytes, kKeySourceAt); key == kBatteryKey || key == kEfuseKey) {
        key_source = key == kEfuseKey ? KeySource::Efuse : KeySource::Battery;
    }
    fsbl_offset = offset + word_at(bytes, FSBL_OFFSET);
    length = word_at(bytes, LENGTH);
    stored_length = word_at(bytes, STORED_LENGTH);
    certificate_at = (stored_length + kAlignment - 1) / kAlignment * kAlignment;
    total_length = signed_fsbl ? certificate_at + CERTIFICATE_END : stored_length;
    load_address = word_at(bytes, LOAD_ADDRESS);
    entry = word_at(bytes, ENTRY);

    if (in_place()) {
        require(!signed_fsbl && key_source == KeySource::None, BootError::SECURE_IN_PLACE, LENGTH,
                "length", "asks to execute in place, which a signed or encrypted FSBL cannot");
        require(entry - Qspi::kWindow < Qspi::kFlashSize, BootError::ENTRY, ENTRY, "entry",
                "is outside the flash");
    } else {
        check_placement();
        require(!signed_fsbl || load_address + total_length <= kLowOcm, BootError::FSBL_LENGTH,
                STORED_LENGTH, "stored length", "leaves no room in the OCM for the certificate");
        require(uint64_t{offset} + word_at(bytes, FSBL_OFFSET) + total_length <= Qspi::kFlashSize,
                BootError::FSBL_OFFSET, FSBL_OFFSET, "offset", "puts its end outside the flash");
    }
    read_register_writes();
}

void BootHeader::require(bool holds, BootError::Code code, uint32_t at, const char* field,
                         const char* complaint) const {
    if (!holds) {
        throw BootError(code, std::string("the FSBL's ") + field + " " +
                                  hex_text(image::word_at(bytes, at)) + ", at offset " +
                                  hex_text(offset + at) + ", " + complaint);
    }
}

void BootHeader::check_placement() const {
    using namespace image;
    require(word_at(bytes, FSBL_OFFSET) >= kFirstFreeOffset, BootError::FSBL_OFFSET, FSBL_OFFSET,
            "offset", "is inside the boot header");
    require(fsbl_offset % kAlignment == 0, BootError::FSBL_ALIGNMENT, FSBL_OFFSET, "offset",
            "is not a multiple of 64");
    require(length <= kLowOcm, BootError::FSBL_LENGTH, LENGTH, "length", "is more than 192 KiB");
    require(stored_length >= length && stored_length - length <= kMostCipherOverhead,
            BootError::FSBL_LENGTH, STORED_LENGTH, "stored length", "does not suit its length");
    require(load_address <= kLowOcm - length, BootError::LOAD_ADDRESS, LOAD_ADDRESS, "load address",
            "puts its end outside the OCM's first 192 KiB");
    require(entry < kLowOcm, BootError::ENTRY, ENTRY, "entry",
            "is outside the OCM's first 192 KiB");
    // The HMAC does not cover the header, so the header gets no say in what runs first.
    if (key_source != KeySource::None) {
        require(load_address == 0, BootError::LOAD_ADDRESS, LOAD_ADDRESS, "load address",
                "must be 0 if it is encrypted");
        require(entry == 0, BootError::ENCRYPTED_ENTRY, ENTRY, "entry",
                "must be 0 if it is encrypted");
    }
}

void BootHeader::read_register_writes() {
    using namespace image;
    for (uint32_t at = REGISTER_WRITES; at < kSize && word_at(bytes, at) != ~0U; at += 8) {
        const uint32_t address = word_at(bytes, at);
        if (!may_write(address)) {
            throw BootError(BootError::REGISTER_ADDRESS,
                            "the register write at offset " + hex_text(offset + at) + " is to " +
                                hex_text(address) + ", which the ROM does not allow");
        }
        register_writes.push_back({address, word_at(bytes, at + 4)});
    }
}

std::optional<std::string> BootHeader::forgery(const Bytes& fsbl, const Digest& ppk_hash) const {
    using namespace image;
    const auto part = [&](CertificateField at, size_t size) {
        return slice(fsbl, certificate_at + at, size);
    };
    const auto place = [&](CertificateField at) {
        return " at offset " + hex_text(fsbl_offset + certificate_at + at);
    };
    const Bytes primary = part(PRIMARY_KEY, kKeySize);
    const Bytes secondary = part(SECONDARY_KEY, kKeySize);
    if (sha256(primary) != ppk_hash) {
        return "the fuses demand a signature, but the primary key" + place(PRIMARY_KEY) +
               " is missing or is not the one whose hash they hold";
    }
    if (!signs(primary, part(KEY_SIGNATURE, kNumberSize), secondary)) {
        return "the signature" + place(KEY_SIGNATURE) + " does not match the secondary key";
    }
    Bytes message = slice(bytes, 0, kSize);
    const Bytes covered = slice(fsbl, 0, certificate_at + DATA_SIGNATURE);
    message.insert(message.end(), covered.begin(), covered.end());
    if (!signs(secondary, part(DATA_SIGNATURE, kNumberSize), message)) {
        return "the signature" + place(DATA_SIGNATURE) +
               " does not match the boot header and the FSBL";
    }
    return std::nullopt;
}

} // namespace twoworlds::zynq7000
