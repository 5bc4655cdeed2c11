#include "core/capabilities.h"

namespace urtz {
namespace {

PartitionSet kill_leaf(Capability& leaf) {
    if (leaf.parent != nullptr) {
        Capability** link = &leaf.parent->first_child;
        while (*link != &leaf) {
            link = &(*link)->next_sibling;
        }
        *link = leaf.next_sibling;
    }
    leaf.parent = nullptr;
    leaf.kind = Object::revoked;
    return bit(leaf.owner);
}

} // namespace

Capability* Capabilities::use(PartitionId owner, uint32_t slot, int32_t& error) {
    error = URTZ_NO_CAPABILITY;
    if (slot >= URTZ_CAPABILITY_SLOTS) {
        return nullptr;
    }
    Capability& capability = pool_[owner * URTZ_CAPABILITY_SLOTS + slot];
    if (capability.kind == Object::revoked) {
        capability.kind = Object::none;
        error = URTZ_REVOKED;
    }
    return capability.is_live() ? &capability : nullptr;
}

int32_t Capabilities::slot_of(const Capability& capability) const {
    return static_cast<int32_t>(position(capability) % URTZ_CAPABILITY_SLOTS);
}

Capability* Capabilities::create(PartitionId owner, Object kind, uint8_t index, uint32_t rights) {
    for (uint32_t slot = 0; slot < URTZ_CAPABILITY_SLOTS; ++slot) {
        Capability& free = pool_[owner * URTZ_CAPABILITY_SLOTS + slot];
        if (free.kind == Object::none) {
            const auto generation = static_cast<uint16_t>(free.generation + 1U);
            free = {kind,       index,  owner,   false,   false,
                    generation, rights, nullptr, nullptr, nullptr};
            return &free;
        }
    }
    return nullptr;
}

Capability* Capabilities::derive(Capability& parent, PartitionId owner, uint32_t rights) {
    Capability* const child = create(owner, parent.kind, parent.index, rights);
    if (child != nullptr) {
        child->parent = &parent;
        child->next_sibling = parent.first_child;
        parent.first_child = child;
    }
    return child;
}

uint32_t Capabilities::grant_id(const Capability& derived) const {
    return uint32_t{derived.generation} << generation_shift | (position(derived) + 1U);
}

Capability* Capabilities::descendant(const Capability& ancestor, uint32_t grant_id) {
    const uint32_t at = grant_id % bit(generation_shift) - 1U;
    if (at >= pool_size || grant_id != this->grant_id(pool_[at])) {
        return nullptr;
    }
    for (const Capability* above = pool_[at].parent; above != nullptr; above = above->parent) {
        if (above == &ancestor) {
            return &pool_[at];
        }
    }
    return nullptr;
}

// Without recursion: a chain can be as long as the pool, and the kernel's stack is small.
PartitionSet Capabilities::revoke_grants(Capability& capability) {
    PartitionSet losers = 0;
    Capability* at = &capability;
    while (capability.first_child != nullptr) {
        while (at->first_child != nullptr) {
            at = at->first_child;
        }
        Capability* const parent = at->parent;
        losers |= kill_leaf(*at);
        at = parent;
    }
    return losers;
}

PartitionSet Capabilities::revoke(Capability& capability) {
    const PartitionSet losers = revoke_grants(capability);
    return losers | kill_leaf(capability);
}

PartitionSet Capabilities::erase(Capability& capability) {
    const PartitionSet losers = revoke(capability);
    capability.kind = Object::none;
    return losers;
}

PartitionSet Capabilities::erase_all(PartitionId owner) {
    PartitionSet losers = bit(owner);
    Capability* const space = &pool_[owner * URTZ_CAPABILITY_SLOTS];
    for (uint32_t slot = 0; slot < URTZ_CAPABILITY_SLOTS; ++slot) {
        losers |= space[slot].is_live() ? revoke(space[slot]) : 0U;
    }
    for (uint32_t slot = 0; slot < URTZ_CAPABILITY_SLOTS; ++slot) {
        space[slot].kind = Object::none;
    }
    return losers;
}

} // namespace urtz
