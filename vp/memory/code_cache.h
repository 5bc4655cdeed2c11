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

    CodeCache(CacheTags tags, const Clock& clock)
        : tags(std::move(tags)), slave{"icache", &port_, &clock} {}
    CodeCache(const CodeCache&) = delete;
    CodeCache& operator=(const CodeCache&) = delete;

    Outcome read(uint32_t address, bool secure, bool handler_mode) {
        if (!enabled) {
            ++counts.uncached;
            return Outcome::Bypass;
        }
        if (tags.hit(address, secure)) {
            ++counts.hits;
            return Outcome::Hit;
        }
        ++counts.misses;
        if (handler_mode && !handlers_allocate) {
            return Outcome::Bypass;
        }
        tags.fill(address, secure);
        return Outcome::Fill;
    }

    bool enabled = false;
    bool handlers_allocate = false;
    Counts counts;
    CacheTags tags;
    Slave slave; // times a hit, which may have a clock bridge to cross

  private:
    Port port_{"icache"};
};

} // namespace twoworlds
