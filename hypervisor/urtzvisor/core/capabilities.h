// The capability spaces, and the tree of grants that runs through them (section 3.3).
#pragma once

#include "core/config.h"

namespace urtz {

struct Capability {
    Object kind;
    uint8_t index; // among the objects of its kind
    PartitionId owner;
    bool one_time;
    bool mapped;
    uint16_t generation; // of its slot, so that an old grant id names nothing
    uint32_t rights;
    Capability* parent; // what it was derived from
    Capability* first_child;
    Capability* next_sibling;

    bool is_live() const { return kind != Object::none && kind != Object::revoked; }
    bool allows(uint32_t operation) const { return has(rights, operation); }
};

class Capabilities {
  public:
    List<Capability> space_of(PartitionId owner) const {
        return {&pool_[owner * URTZ_CAPABILITY_SLOTS], URTZ_CAPABILITY_SLOTS};
    }

    // Returns nullptr, and the reason in `error`, unless the slot holds a live capability.
    // A revoked one is freed.
    Capability* use(PartitionId owner, uint32_t slot, int32_t& error);
    int32_t slot_of(const Capability& capability) const;

    // Each takes the owner's first free slot, or returns nullptr.
    Capability* create(PartitionId owner, Object kind, uint8_t index, uint32_t rights);
    Capability* derive(Capability& parent, PartitionId owner, uint32_t rights);

    uint32_t grant_id(const Capability& derived) const;
    // The capability with that id, if it was derived from `ancestor`, in any number of steps.
    Capability* descendant(const Capability& ancestor, uint32_t grant_id);

    // Each also revokes all that was derived, and returns the partitions that lost something.
    static PartitionSet revoke(Capability& capability);
    static PartitionSet revoke_grants(Capability& capability);
    static PartitionSet erase(Capability& capability);
    PartitionSet erase_all(PartitionId owner);

  private:
    static constexpr uint32_t pool_size = MAX_PARTITIONS * URTZ_CAPABILITY_SLOTS;
    static constexpr uint32_t generation_shift = 12;
    static_assert(pool_size < bit(generation_shift));

    uint32_t position(const Capability& capability) const {
        return static_cast<uint32_t>(&capability - &pool_[0]);
    }

    Capability pool_[pool_size]{};
};

} // namespace urtz
