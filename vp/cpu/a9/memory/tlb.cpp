#include "cpu/a9/memory/tlb.h"

namespace twoworlds::a9 {

const Mapping* MainTlb::find(uint32_t address, const Regime& regime) const {
    for (const uint32_t mask : {0xFFFF'F000, 0xFFF0'0000, 0xFFFF'0000, 0xFF00'0000}) {
        const Mapping* set = &entries_[set_of(address, mask)];
        for (const Mapping* entry = set; entry != set + ways_; ++entry) {
            if (entry->covers(address) && entry->secure_world == regime.secure &&
                (entry->global || entry->asid == regime.asid())) {
                return entry;
            }
        }
    }
    return nullptr;
}

void MainTlb::add(const Mapping& mapping) {
    Mapping* set = &entries_[set_of(mapping.base, mapping.mask)];
    Mapping* victim =
        std::find_if(set, set + ways_ - 1, [](const Mapping& entry) { return entry.mask == 0; });
    std::move_backward(set, victim, victim + 1);
    *set = mapping;
}

void MainTlb::invalidate(const Selection& selection) {
    const auto& [secure_world, address, asid] = selection;
    for (Mapping& entry : entries_) {
        const bool asid_matches =
            !asid || (entry.global ? address.has_value() : entry.asid == *asid);
        if (entry.secure_world == secure_world && asid_matches &&
            (!address || entry.covers(*address))) {
            entry = {};
        }
    }
}

} // namespace twoworlds::a9
