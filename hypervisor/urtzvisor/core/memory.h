// Hypercall arguments, memory objects and what each partition has mapped (sections 3.4 and 3.5).
#pragma once

#include "core/kernel.h"

namespace urtz::memory {

// The kernel and the tasks live in the first segment. Each guest has whole ones after it.
constexpr uint32_t segment_bytes = 0x400'0000;
constexpr uint32_t first_slice_address = 0xFFFF'0000;

// Each page object has its own place in every task's address space.
constexpr uint32_t address_of_pages(uint32_t index) {
    return 0x2000'0000U + index * URTZ_PAGES_PER_OBJECT * URTZ_PAGE_BYTES;
}

constexpr uint32_t address_of_slice(uint32_t index) {
    return first_slice_address + index * URTZ_SLICE_BYTES;
}

bool any_overlap(const List<PartitionConfig>& partitions);

// Arguments lie in the caller's own memory, never in what it shares.
bool is_valid(const Buffer& buffer);
void read(const Buffer& from, volatile void* to);
void write(const Buffer& to, const volatile void* from);

bool may_map(const Partition& partition, const Capability& capability);
void update_view(Partition& partition);
void free_object(Object kind, uint8_t index);
void free_objects_of(const Partition& partition);

int32_t create_pages(const Call& call);
int32_t create_slice(const Call& call);
int32_t map(const Call& call);
int32_t unmap(const Call& call);

} // namespace urtz::memory
