#include "core/memory.h"

#include "core/hypercall.h"
#include "core/machine.h"

namespace urtz::memory {
namespace {

void copy_bytes(volatile void* to, const volatile void* from, uint32_t length) {
    for (uint32_t n = 0; n < length; ++n) {
        static_cast<volatile uint8_t*>(to)[n] = static_cast<const volatile uint8_t*>(from)[n];
    }
}

void add(Mappings& mappings, const Capability& capability) {
    const uint64_t object = uint64_t{1} << capability.index;
    mappings.readable |= object;
    mappings.writable |= capability.allows(URTZ_WRITE) ? object : 0U;
}

Capability* create_object(const Partition& owner, Object kind, uint32_t index) {
    return kernel.capabilities.create(owner.id, kind, static_cast<uint8_t>(index),
                                      possible_rights(kind, *owner.config));
}

uint32_t address_of(const Capability& capability) {
    if (capability.kind == Object::device) {
        return kernel.config->devices[capability.index].address;
    }
    return capability.kind == Object::slice ? address_of_slice(capability.index)
                                            : address_of_pages(capability.index);
}

} // namespace

bool any_overlap(const List<PartitionConfig>& partitions) {
    for (const PartitionConfig& one : partitions) {
        if (one.is_guest &&
            (one.physical == 0U || (one.physical | one.size) % segment_bytes != 0U)) {
            return true;
        }
        for (const PartitionConfig& other : partitions) {
            if (&other != &one && other.physical - one.physical < one.size) {
                return true;
            }
        }
    }
    return false;
}

bool is_valid(const Buffer& buffer) {
    const PartitionConfig& config = *kernel.partitions[buffer.owner].config;
    const uint32_t offset = buffer.address - config.base;
    return buffer.length == 0U || (offset < config.size && buffer.length <= config.size - offset);
}

void read(const Buffer& from, volatile void* to) {
    if (from.length != 0U) {
        copy_bytes(to, machine::open(from), from.length);
        machine::close(from);
    }
}

void write(const Buffer& to, const volatile void* from) {
    if (to.length != 0U) {
        copy_bytes(machine::open(to), from, to.length);
        machine::close(to);
    }
}

// TrustZone opens things to a guest wholly or not at all, and DDR only by the segment.
bool may_map(const Partition& partition, const Capability& capability) {
    if (!partition.config->is_guest) {
        // A page is the least that a task can be given.
        return capability.kind != Object::device || address_of(capability) % URTZ_SLICE_BYTES == 0U;
    }
    const bool has_gate =
        capability.kind == Object::slice ||
        (capability.kind == Object::device && kernel.config->devices[capability.index].gate != 0U);
    return has_gate && capability.allows(URTZ_WRITE);
}

void update_view(Partition& partition) {
    View view{};
    view.slices = {partition.config->own_slices, partition.config->own_slices};
    for (const Capability& capability : kernel.capabilities.space_of(partition.id)) {
        if (capability.is_live() && capability.mapped) {
            Mappings& objects = capability.kind == Object::slice ? view.slices : view.pages;
            add(capability.kind == Object::device ? view.devices : objects, capability);
        }
    }
    const View& old = partition.view;
    if (!(view.devices == old.devices && view.slices == old.slices && view.pages == old.pages)) {
        partition.view = view;
        machine::remap(partition);
    }
}

void free_object(Object kind, uint8_t index) {
    if (kind == Object::pages) {
        kernel.pages[index].count = 0;
    } else if (kind == Object::slice) {
        kernel.slices_in_use &= ~bit(index);
    }
}

void free_objects_of(const Partition& partition) {
    for (uint32_t n = 0; n < URTZ_PAGE_OBJECTS; ++n) {
        kernel.pages[partition.id * URTZ_PAGE_OBJECTS + n].count = 0;
    }
    kernel.slices_in_use &= ~partition.config->slices;
}

int32_t create_pages(const Call& call) {
    const uint32_t address = call.argument(0);
    const uint32_t count = call.argument(1);
    if (count == 0U || count > URTZ_PAGES_PER_OBJECT || address % URTZ_PAGE_BYTES != 0U) {
        return URTZ_BAD_ARGUMENT;
    }
    if (!is_valid({call.caller.id, address, count * URTZ_PAGE_BYTES})) {
        return URTZ_BAD_ADDRESS;
    }
    for (uint32_t n = 0; n < URTZ_PAGE_OBJECTS; ++n) {
        const uint32_t index = call.caller.id * URTZ_PAGE_OBJECTS + n;
        const Capability* const created = kernel.pages[index].count == 0U
                                              ? create_object(call.caller, Object::pages, index)
                                              : nullptr;
        if (created != nullptr) {
            const PartitionConfig& config = *call.caller.config;
            kernel.pages[index] = {address - config.base + config.physical, count};
            return kernel.capabilities.slot_of(*created);
        }
    }
    return URTZ_FULL;
}

int32_t create_slice(const Call& call) {
    const uint32_t free = call.caller.config->slices & ~kernel.slices_in_use;
    if (free == 0U) {
        return URTZ_FULL;
    }
    const auto index = static_cast<uint32_t>(__builtin_ctz(free));
    const Capability* const created = create_object(call.caller, Object::slice, index);
    if (created == nullptr) {
        return URTZ_FULL;
    }
    kernel.slices_in_use |= bit(index);
    machine::clear_slice(index);
    return kernel.capabilities.slot_of(*created);
}

int32_t map(const Call& call) {
    if (!may_map(call.caller, call.capability)) {
        return URTZ_DENIED;
    }
    call.capability.mapped = true;
    update_view(call.caller);
    call.caller.context.r[1] = address_of(call.capability);
    return 0;
}

int32_t unmap(const Call& call) {
    call.capability.mapped = false;
    update_view(call.caller);
    return 0;
}

} // namespace urtz::memory
