#include "platform/loader.h"

#include "caches.h"
#include "platform/address_spaces.h"

namespace urtz::loader {
namespace {

constexpr uint32_t chunk_bytes = 1024;

uint32_t loaded[MAX_PARTITIONS];

} // namespace

void begin(const Partition& partition) { loaded[partition.id] = 0; }

bool is_loading(const Partition& partition) {
    return loaded[partition.id] < partition.config->image_size;
}

bool load_some(const Partition& partition) {
    const PartitionConfig& config = *partition.config;
    uint32_t& offset = loaded[partition.id];
    const uint32_t length = min(chunk_bytes, config.image_size - offset);
    const uint32_t physical = config.physical + offset;
    const uint32_t to = address_spaces::secure_window + physical;
    __builtin_memcpy(reinterpret_cast<void*>(to),
                     reinterpret_cast<const void*>(config.image + offset), length);
    flush_range(L2, to, physical, length);
    offset += length;
    if (!is_loading(partition)) {
        write_iciallu(0);
        write_bpiall(0);
    }
    return is_loading(partition);
}

} // namespace urtz::loader
