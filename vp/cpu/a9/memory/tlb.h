#pragma once

#include <optional>
#include <vector>

#include "cpu/a9/memory/translation.h"

namespace twoworlds::a9 {

// The mappings in use for code or for data: fully associative, replaced in turn, and emptied by any
// change of context.
class MicroTlb {
  public:
    static constexpr uint32_t kClosed = 0x800; // which no aligned address matches

    struct Entry {
        Mapping mapping; // with the attributes in effect
        // The mapping's base for those accesses that may go straight to the cache.
        std::array<uint32_t, 4> open{kClosed, kClosed, kClosed, kClosed};
    };

    static constexpr unsigned door(bool privileged, bool write) {
        return (privileged ? 2 : 0) + (write ? 1 : 0);
    }

    explicit MicroTlb(unsigned size) : entries_(size) { guesses_.fill(entries_.data()); }
    MicroTlb(const MicroTlb&) = delete;
    MicroTlb& operator=(const MicroTlb&) = delete;

    // The entry that last served an address like this one.
    const Entry& guess(uint32_t address) const {
        return *guesses_[(address >> 12) % guesses_.size()];
    }

    const Entry* find(uint32_t address) {
        const Entry*& guessed = guesses_[(address >> 12) % guesses_.size()];
        if (guessed->mapping.covers(address)) {
            return guessed;
        }
        for (size_t i = 0; i < std::min(added_, entries_.size()); ++i) {
            if (entries_[i].mapping.covers(address)) {
                return guessed = &entries_[i];
            }
        }
        return nullptr;
    }

    unsigned number_of(const Entry& entry) const { return &entry - entries_.data(); }
    unsigned next_victim() const { return added_ % entries_.size(); }
    bool full() const { return added_ >= entries_.size(); }
    const Entry& add(const Entry& entry) { return entries_[added_++ % entries_.size()] = entry; }

    void flush() {
        std::fill_n(entries_.begin(), std::min(added_, entries_.size()), Entry{});
        added_ = 0;
    }

  private:
    std::vector<Entry> entries_;
    size_t added_ = 0;
    std::array<const Entry*, 1024> guesses_{};
};

// Both worlds' mappings, of any size, tagged with world and ASID.
class MainTlb {
  public:
    // Which of one world's mappings an operation drops.
    struct Selection {
        bool secure_world;
        std::optional<uint32_t> address;
        std::optional<uint8_t> asid;
    };

    MainTlb(unsigned size, unsigned ways) : ways_(std::min(ways, size)), entries_(size) {}

    const Mapping* find(uint32_t address, const Regime& regime) const;
    void add(const Mapping& mapping);
    void invalidate(const Selection& selection);

  private:
    size_t set_of(uint32_t address, uint32_t mask) const {
        return (address >> __builtin_ctz(mask)) * ways_ & (entries_.size() - 1);
    }

    unsigned ways_;
    std::vector<Mapping> entries_; // the newest of each set first
};

} // namespace twoworlds::a9
