#pragma once

#include "bus/port.h"
#include "memory/cache_tags.h"

namespace twoworlds {

// A read-only cache on a core's code bus. It holds tags only, so it is always coherent.
class CodeCache {
  public:
    enum class Outcome : uint8_t { Hit, Fill, Bypass };

    struct Counts {
        uint64_t hits = 0;
        uint64_t misses = 0;
        uint64_t uncached = 0;
    };

    // The tags, and which of each set was used last: to use that one again changes nothing.
    class Lines {
      public:
        explicit Lines(CacheTags tags) : tags_(std::move(tags)), newest_(tags_.sets(), kNone) {}

        const CacheTags& tags() const { return tags_; }
        bool newest(uint32_t tag) const { return newest_[tags_.set_of(tag)] == tag; }
        bool holds(uint32_t tag) const {
            return newest(tag) || tags_.find(tags_.set_of(tag), tag) != CacheTags::kNoSlot;
        }

        bool hit(uint32_t tag) {
            if (!newest(tag) && tags_.hit(tag, (tag & 1) != 0)) {
                newest_[tags_.set_of(tag)] = tag;
            }
            return newest(tag);
        }

        void fill(uint32_t tag) {
            tags_.fill(tag, (tag & 1) != 0);
            newest_[tags_.set_of(tag)] = tag;
        }

        void invalidate() {
            tags_.invalidate();
            std::fill(newest_.begin(), newest_.end(), kNone);
        }

      private:
        static constexpr uint32_t kNone = ~0U;

        CacheTags tags_;
        std::vector<uint32_t> newest_;
    };

    CodeCache(CacheTags tags, const Clock& clock)
        : lines(std::move(tags)), slave{"icache", &port_, &clock} {}
    CodeCache(const CodeCache&) = delete;
    CodeCache& operator=(const CodeCache&) = delete;

    const CacheTags& tags() const { return lines.tags(); }

    [[gnu::always_inline]] Outcome read(uint32_t address, bool secure, bool handler_mode) {
        if (!enabled) {
            ++counts.uncached;
            return Outcome::Bypass;
        }
        const uint32_t tag = tags().tag_of(address, secure);
        if (lines.newest(tag) || lines.hit(tag)) {
            ++counts.hits;
            return Outcome::Hit;
        }
        ++counts.misses;
        if (handler_mode && !handlers_allocate) {
            return Outcome::Bypass;
        }
        lines.fill(tag);
        return Outcome::Fill;
    }

    bool enabled = false;
    bool handlers_allocate = false;
    Counts counts;
    Lines lines;
    Slave slave; // times a hit, which may have a clock bridge to cross

  private:
    Port port_{"icache"};
};

} // namespace twoworlds
