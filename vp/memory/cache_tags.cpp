#include "memory/cache_tags.h"

#include "base/bits.h"

namespace twoworlds {

unsigned CacheTags::victim(unsigned set, Replacement policy, uint32_t locked) {
    const unsigned first = set * ways_;
    const uint32_t allowed = ~locked & (bit(ways_) - 1);
    if (allowed == 0) {
        return kNoSlot;
    }
    for (unsigned way = 0; way < ways_; ++way) {
        if (has_bit(allowed, way) && !valid(first + way)) {
            return first + way;
        }
    }
    unsigned way = 0;
    if (policy == Replacement::Random) {
        random_ ^= random_ << 13;
        random_ ^= random_ >> 17;
        random_ ^= random_ << 5;
        uint32_t rest = allowed;
        for (unsigned skip = (random_ >> 8) % __builtin_popcount(allowed); skip > 0; --skip) {
            rest &= rest - 1;
        }
        way = __builtin_ctz(rest);
    } else {
        way = __builtin_ctz(allowed);
        for (unsigned other = way + 1; other < ways_; ++other) {
            if (has_bit(allowed, other) && used_at_[first + other] < used_at_[first + way]) {
                way = other;
            }
        }
    }
    return first + way;
}

} // namespace twoworlds
