#pragma once

#include <array>

#include "memory/cache_tags.h"

namespace twoworlds {

constexpr unsigned kLineBytes = 32;

// A cache that holds the bytes of its lines, so that it can disagree with memory in every way that
// the silicon's can. `State` is what else its owner keeps for each line.
template <typename State, unsigned Bytes = kLineBytes> class LineCache : public CacheTags {
  public:
    using Line = std::array<uint8_t, Bytes>;

    LineCache(unsigned size, unsigned ways)
        : CacheTags(size, ways, Bytes), lines_(slots()), states_(slots()) {}

    using CacheTags::find;
    unsigned find(uint32_t address, bool secure) const {
        return find(set_of(address), tag_of(address, secure));
    }

    Line& line(unsigned slot) { return lines_[slot]; }
    uint8_t* at(unsigned slot, uint32_t address) { return &lines_[slot][address % Bytes]; }
    State& state(unsigned slot) { return states_[slot]; }

  private:
    std::vector<Line> lines_;
    std::vector<State> states_;
};

} // namespace twoworlds
