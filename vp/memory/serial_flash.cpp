#include "memory/serial_flash.h"

#include <algorithm>
#include <array>
#include <utility>

namespace twoworlds {

namespace {

constexpr size_t kKiB = 1024;

} // namespace

bool SerialFlash::execute(uint8_t opcode, uint32_t address, const std::vector<uint8_t>& written,
                          std::vector<uint8_t>& read) {
    const auto answer = [&](uint8_t byte) { std::fill(read.begin(), read.end(), byte); };
    const auto configure = [&](uint8_t& config) {
        if (std::exchange(write_enabled_, false) && !written.empty()) {
            config = written.front();
        }
    };
    switch (opcode) {
    case 0x06:
    case 0x04:
        write_enabled_ = opcode == 0x06;
        break;
    case 0x05: // status
        answer(write_enabled_ ? 2 : 0);
        break;
    case 0x70: // flag status: ready
        answer(0x80);
        break;
    case 0x9F: { // maker, type, log2 of the size
        const std::array<int, 3> identity{0x20, 0xBA, __builtin_ctzll(cells.size())};
        std::copy_n(identity.begin(), std::min(read.size(), identity.size()), read.begin());
        break;
    }
    case 0x85:
        answer(volatile_config_);
        break;
    case 0x65:
        answer(enhanced_config_);
        break;
    case 0x81:
        configure(volatile_config_);
        break;
    case 0x61:
        configure(enhanced_config_);
        break;
    case 0x03:
    case 0x0B:
    case 0x6B:
    case 0xEB:
        for (uint8_t& byte : read) {
            byte = cells.read(address++);
        }
        break;
    case 0x02:
    case 0x32:
        program(address, written);
        break;
    case 0x20:
        erase(address, 4 * kKiB);
        break;
    case 0x52:
        erase(address, 32 * kKiB);
        break;
    case 0xD8:
        erase(address, 64 * kKiB);
        break;
    case 0xC7:
        erase(0, cells.size());
        break;
    default:
        return false;
    }
    return true;
}

void SerialFlash::program(uint32_t address, const std::vector<uint8_t>& data) {
    if (std::exchange(write_enabled_, false)) {
        cells.program(address, data);
    }
}

void SerialFlash::erase(uint32_t address, size_t size) {
    if (std::exchange(write_enabled_, false)) {
        cells.erase(address, size);
    }
}

} // namespace twoworlds
