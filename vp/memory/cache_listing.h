#pragma once

#include <string>

#include "memory/cache_tags.h"

namespace twoworlds {

// What a cache holds, for whoever looks at the board.
struct CacheListing {
    struct Line {
        unsigned set;
        unsigned way;
        uint32_t address;
        bool secure;
        bool dirty;
    };

    std::string name;
    unsigned sets;
    unsigned ways;
    unsigned line_size;
    std::vector<Line> lines;
};

template <typename IsDirty>
CacheListing list_cache(const std::string& name, const CacheTags& tags, const IsDirty& is_dirty) {
    CacheListing listing{name, tags.sets(), tags.ways(), tags.line_size(), {}};
    for (unsigned slot = 0; slot < tags.slots(); ++slot) {
        if (tags.valid(slot)) {
            listing.lines.push_back({slot / tags.ways(), slot % tags.ways(), tags.address(slot),
                                     tags.secure(slot), is_dirty(slot)});
        }
    }
    return listing;
}

inline CacheListing list_cache(const std::string& name, const CacheTags& tags) {
    return list_cache(name, tags, [](unsigned /*slot*/) { return false; });
}

} // namespace twoworlds
