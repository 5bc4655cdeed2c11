#pragma once

#include "cpu/a53/memory/translation.h"

namespace twoworlds::a53 {

// Fully associative, and filled in turn. It serves one context, and is emptied when that changes.
class MicroTlb {
  public:
    static constexpr unsigned kMiss = ~0U;

    explicit MicroTlb(unsigned entries) : entries_(entries) {}

    [[gnu::always_inline]] unsigned find(uint64_t address) {
        uint8_t& guess = guesses_[(address >> 12) % guesses_.size()];
        if (entries_[guess].covers(address)) {
            return guess;
        }
        for (unsigned n = 0; n < entries_.size(); ++n) {
            if (entries_[n].covers(address)) {
                return guess = n;
            }
        }
        return kMiss;
    }
    const Mapping& operator[](unsigned n) const { return entries_[n]; }

    // Returns where it went.
    unsigned add(const Mapping& mapping) {
        next_ = (next_ + 1) % entries_.size();
        entries_[next_] = mapping;
        return next_;
    }
    void flush() {
        for (Mapping& entry : entries_) {
            entry.base = 1;
        }
    }

  private:
    std::vector<Mapping> entries_;
    std::array<uint8_t, 256> guesses_{}; // only spare the host a search
    unsigned next_ = 0;
};

// Set-associative, for both stages together, and for mappings of any size.
class MainTlb {
  public:
    // What a TLBI names.
    struct Selection {
        static constexpr uint64_t kAny = ~0ULL;

        Regime::Name regime;
        uint64_t vmid = kAny, asid = kAny;
        uint64_t address = kAny; // bits [55:0]

        bool includes(const Mapping& mapping) const {
            return (address == kAny ||
                    ((address ^ mapping.base) & ones(56)) >> mapping.stage1_bits == 0) &&
                   (mapping.context & 3) == regime &&
                   (vmid == kAny || vmid == mapping.context / 256U) &&
                   (asid == kAny || (mapping.global ? address != kAny : asid == mapping.asid));
        }
    };

    MainTlb(unsigned entries, unsigned ways)
        : entries_(entries), next_(entries / ways), ways_(ways) {}

    const Mapping* find(uint64_t address, uint16_t context, uint16_t asid) const {
        for (uint32_t sizes = sizes_; sizes != 0; sizes &= sizes - 1) {
            const Mapping* set = &entries_[set_of(address, __builtin_ctz(sizes)) * ways_];
            for (const Mapping* way = set; way != set + ways_; ++way) {
                if (way->covers(address) && way->context == context &&
                    (way->global || way->asid == asid)) {
                    return way;
                }
            }
        }
        return nullptr;
    }

    void add(const Mapping& mapping) {
        const unsigned size = __builtin_ctzll(mapping.mask);
        const size_t set = set_of(mapping.base, size);
        sizes_ |= bit(size);
        next_[set] = (next_[set] + 1) % ways_;
        entries_[set * ways_ + next_[set]] = mapping;
    }

    void invalidate(const Selection& selection) {
        for (Mapping& entry : entries_) {
            if (entry.base != 1 && selection.includes(entry)) {
                entry.base = 1;
            }
        }
    }
    void flush() { std::fill(entries_.begin(), entries_.end(), Mapping{}); }

  private:
    size_t set_of(uint64_t address, unsigned size) const {
        return (address >> size) & (next_.size() - 1);
    }

    std::vector<Mapping> entries_;
    std::vector<unsigned> next_; // the way of each set that was filled last
    unsigned ways_;
    uint32_t sizes_ = 0; // a bit for each that there has been
};

} // namespace twoworlds::a53
