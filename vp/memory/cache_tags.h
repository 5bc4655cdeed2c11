#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace twoworlds {

// Which lines a set-associative cache holds. The security of the transfer is part of each tag, so
// one address can be held twice. A slot is a way of a set; the ways of one set are adjacent.
class CacheTags {
  public:
    enum class Replacement : uint8_t { Oldest, Random };

    static constexpr unsigned kNoSlot = ~0U;

    CacheTags(unsigned size, unsigned ways, unsigned line_size)
        : ways_(ways), line_shift_(__builtin_ctz(line_size)),
          set_mask_(size / ways / line_size - 1), tags_(size / line_size, kEmpty),
          used_at_(tags_.size()) {}

    unsigned line_size() const { return 1U << line_shift_; }
    unsigned size() const { return slots() << line_shift_; }
    unsigned ways() const { return ways_; }
    unsigned sets() const { return set_mask_ + 1; }
    unsigned slots() const { return tags_.size(); }
    unsigned set_of(uint32_t address) const { return (address >> line_shift_) & set_mask_; }

    // The address of the line, with its security in bit 0.
    uint32_t tag_of(uint32_t address, bool secure) const {
        return (address >> line_shift_ << line_shift_) | (secure ? 1 : 0);
    }
    uint32_t tag(unsigned slot) const { return tags_[slot]; }
    bool valid(unsigned slot) const { return tags_[slot] != kEmpty; }
    bool secure(unsigned slot) const { return (tags_[slot] & 1) != 0; }
    uint32_t address(unsigned slot) const { return tags_[slot] & ~1U; }

    unsigned find(unsigned set, uint32_t tag) const {
        for (unsigned slot = set * ways_; slot < (set + 1) * ways_; ++slot) {
            if (tags_[slot] == tag) {
                return slot;
            }
        }
        return kNoSlot;
    }

    // An empty way if there is one. `locked` has a bit for each way that may not be taken.
    unsigned victim(unsigned set, Replacement policy, uint32_t locked = 0);
    void place(unsigned slot, uint32_t tag) {
        tags_[slot] = tag;
        used_at_[slot] = ++uses_;
    }
    void invalidate(unsigned slot) { tags_[slot] = kEmpty; }
    void invalidate() { std::fill(tags_.begin(), tags_.end(), kEmpty); }

    // A hit here makes a line young again, so the oldest is the least recently used.
    bool hit(uint32_t address, bool secure) {
        const unsigned slot = find(set_of(address), tag_of(address, secure));
        if (slot != kNoSlot) {
            used_at_[slot] = ++uses_;
        }
        return slot != kNoSlot;
    }

    void fill(uint32_t address, bool secure) {
        place(victim(set_of(address), Replacement::Oldest), tag_of(address, secure));
    }

  private:
    static constexpr uint32_t kEmpty = ~0U;

    unsigned ways_;
    unsigned line_shift_;
    uint32_t set_mask_;
    std::vector<uint32_t> tags_;
    std::vector<uint64_t> used_at_;
    uint64_t uses_ = 0;
    uint32_t random_ = 1;
};

} // namespace twoworlds
