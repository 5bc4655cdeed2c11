// How the kernel reaches a partition's memory, and what it owes the caches afterwards.
#include "caches.h"
#include "core/machine.h"
#include "core/memory.h"
#include "platform/address_spaces.h"
#include "platform/dispatcher.h"
#include "platform/options.h"

namespace urtz {
namespace {

uint32_t physical_address(const Buffer& buffer) {
    const PartitionConfig& config = *kernel.partitions[buffer.owner].config;
    return buffer.address - config.base + config.physical;
}

uint32_t kernel_address(const Buffer& buffer) {
    const Partition* const owner = &kernel.partitions[buffer.owner];
    if (owner == dispatcher::running()) {
        return buffer.address;
    }
    return physical_address(buffer) + (owner == dispatcher::resident()
                                           ? address_spaces::non_secure_window
                                           : address_spaces::secure_window);
}

} // namespace

volatile uint8_t* machine::open(const Buffer& buffer) {
    return reinterpret_cast<volatile uint8_t*>(kernel_address(buffer));
}

// The resident guest may run with its caches off. Any other cannot see Secure lines at all.
void machine::close(const Buffer& buffer) {
    const Partition& owner = kernel.partitions[buffer.owner];
    const bool resident = &owner == dispatcher::resident();
    if (owner.config->is_guest && !(resident && options.cached_arguments)) {
        l2_wait();
        flush_range(resident ? address_spaces::non_secure(L2) : L2, kernel_address(buffer),
                    physical_address(buffer), buffer.length);
    }
}

void machine::clear_slice(uint32_t index) {
    __builtin_memset(reinterpret_cast<void*>(memory::address_of_slice(index)), 0, URTZ_SLICE_BYTES);
}

} // namespace urtz
