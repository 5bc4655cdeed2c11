#include "memory/spansion_flash.h"

#include <array>

namespace twoworlds {

namespace spansion {

enum Opcode : uint8_t {
    WRR = 0x01,
    PP = 0x02,
    READ = 0x03,
    WRDI = 0x04,
    RDSR1 = 0x05,
    WREN = 0x06,
    RDSR2 = 0x07,
    FAST_READ = 0x0B,
    BRRD = 0x16,
    P4E = 0x20,
    QPP = 0x32,
    RDCR = 0x35,
    DOR = 0x3B,
    BE = 0x60,
    QOR = 0x6B,
    RDID = 0x9F,
    DIOR = 0xBB,
    BE_TOO = 0xC7,
    SE = 0xD8,
    QIOR = 0xEB,
    RESET = 0xF0,
};

constexpr std::array<uint8_t, 6> kIdentity{0x01, 0x20, 0x18, 0x4D, 0x01, 0x80};
constexpr uint8_t kUndriven = 0xFF;
constexpr uint8_t kWritableStatus = 0x9C;
constexpr uint32_t kSector = 64 << 10;
constexpr uint32_t kParameterSector = 4 << 10; // the first two sectors are made of these

} // namespace spansion

SpansionFlash::Format SpansionFlash::format_of(uint8_t opcode) {
    using namespace spansion;
    switch (opcode) {
    case READ:
    case PP:
    case P4E:
    case SE:
        return {3, 0, 1, 1};
    case QPP:
        return {3, 0, 1, 4};
    case FAST_READ:
        return {3, 1, 1, 1};
    case DOR:
        return {3, 1, 1, 2};
    case QOR:
        return {3, 1, 1, 4};
    case DIOR:
        return {3, 1, 2, 2};
    case QIOR:
        return {3, 3, 4, 4};
    default:
        return {};
    }
}

unsigned SpansionFlash::lanes() const {
    if (count_ == 0) {
        return 1;
    }
    return count_ < data_start() ? format_.address_lanes : format_.data_lanes;
}

uint8_t SpansionFlash::exchange(uint8_t in) {
    const uint64_t position = count_++;
    if (position == 0) {
        opcode_ = in;
        format_ = format_of(in);
        address_ = 0;
        written_.clear();
    } else if (position <= format_.address_bytes) {
        address_ = address_ << 8 | in;
    } else if (position >= data_start()) {
        const uint64_t index = position - data_start();
        written_.resize(std::min<uint64_t>(index + 1, FlashArray::kPage));
        written_[index % FlashArray::kPage] = in;
        return answer(index);
    }
    return spansion::kUndriven;
}

uint8_t SpansionFlash::answer(uint64_t index) const {
    using namespace spansion;
    switch (opcode_) {
    case READ:
    case FAST_READ:
    case DOR:
    case QOR:
    case DIOR:
    case QIOR:
        return cells.read(address_ + index);
    case RDID:
        return index < kIdentity.size() ? kIdentity[index] : kUndriven;
    case RDSR1:
        return status_ | (write_enabled_ ? 2 : 0);
    case RDCR:
        return config_;
    case RDSR2:
    case BRRD:
        return 0;
    default:
        return kUndriven;
    }
}

void SpansionFlash::deselect() {
    using namespace spansion;
    if (count_ >= data_start()) {
        if (opcode_ == WREN || opcode_ == WRDI || opcode_ == RESET) {
            write_enabled_ = opcode_ == WREN;
        } else if (write_enabled_) {
            change();
        }
    }
    count_ = 0;
}

void SpansionFlash::change() {
    using namespace spansion;
    switch (opcode_) {
    case WRR:
        status_ = written_.empty() ? status_ : written_[0] & kWritableStatus;
        config_ = written_.size() < 2 ? config_ : written_[1];
        break;
    case PP:
    case QPP:
        cells.program(address_, written_);
        break;
    case P4E:
        if (address_ < 2 * kSector) {
            cells.erase(address_, kParameterSector);
        }
        break;
    case SE:
        cells.erase(address_, kSector);
        break;
    case BE:
    case BE_TOO:
        cells.erase(0, kSize);
        break;
    default:
        return;
    }
    write_enabled_ = false;
}

} // namespace twoworlds
