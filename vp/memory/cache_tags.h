#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace twoworlds {

// Which lines a set-associative cache holds, with least-recently-used replacement.
// The security of the transfer is part of each tag.
class CacheTags {
  public:
    CacheTags(unsigned size, unsigned ways, unsigned line_size)
        : ways_(ways), line_shift_(__builtin_ctz(line_size)),
          set_mask_(size / ways / line_size - 1), tags_(size / line_size, kEmpty) {}

    unsigned line_size() const { return 1U << line_shift_; }
    unsigned size() const { return tags_.size() << line_shift_; }

    bool hit(uint32_t address, bool secure) {
        uint32_t* set = set_of(address);
        const uint32_t tag = tag_of(address, secure);
        if (set[0] == tag) {
            return true;
        }
        for (unsigned way = 1; way < ways_; ++way) {
            if (set[way] == tag) {
                put_first(set, way, tag);
                return true;
            }
        }
        return false;
    }

    void fill(uint32_t address, bool secure) {
        put_first(set_of(address), ways_ - 1, tag_of(address, secure));
    }

    void invalidate() { std::fill(tags_.begin(), tags_.end(), kEmpty); }

  private:
    static constexpr uint32_t kEmpty = ~0U;

    uint32_t tag_of(uint32_t address, bool secure) const {
        return (address >> line_shift_ << 1) | (secure ? 1 : 0);
    }

    uint32_t* set_of(uint32_t address) {
        return &tags_[size_t{(address >> line_shift_) & set_mask_} * ways_];
    }

    // Each set is kept in the order of use.
    static void put_first(uint32_t* set, unsigned way, uint32_t tag) {
        for (; way > 0; --way) {
            set[way] = set[way - 1];
        }
        set[0] = tag;
    }

    unsigned ways_;
    unsigned line_shift_;
    uint32_t set_mask_;
    std::vector<uint32_t> tags_;
};

} // namespace twoworlds
