#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace twoworlds {

// The cells of a NOR flash, erased at first. The host's memory is touched only as far up as they
// have been used.
class FlashArray {
  public:
    static constexpr uint32_t kPage = 256;

    explicit FlashArray(size_t size) : size_(size) { used_.reserve(size); }

    size_t size() const { return size_; }

    uint8_t read(size_t address) const {
        address %= size_;
        return address < used_.size() ? used_[address] : kErased;
    }

    // The range must lie within the flash. The pointer stays valid.
    uint8_t* span(size_t address, size_t length) {
        used_.resize(std::max(used_.size(), address + length), kErased);
        return used_.data() + address;
    }

    // Programming only clears bits, and wraps within its page.
    void program(uint32_t address, const std::vector<uint8_t>& data) {
        const size_t page = address % size_ / kPage * kPage;
        for (const uint8_t byte : data) {
            *span((page + address++ % kPage) % size_, 1) &= byte;
        }
    }

    // Erases the aligned block around the address.
    void erase(uint32_t address, size_t block) {
        const size_t start = std::min(address % size_ / block * block, used_.size());
        std::fill_n(used_.data() + start, std::min(block, used_.size() - start), kErased);
    }

  private:
    static constexpr uint8_t kErased = 0xFF;

    size_t size_;
    std::vector<uint8_t> used_;
};

} // namespace twoworlds
