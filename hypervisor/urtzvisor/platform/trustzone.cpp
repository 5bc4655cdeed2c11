#include "platform/trustzone.h"

#include "caches.h"
#include "core/memory.h"
#include "platform/address_spaces.h"
#include "platform/options.h"

namespace urtz::trustzone {
namespace {

// The slices are the OCM's last bank, which is the top half of TZ_OCM_RAM1.
constexpr uint32_t first_slice_bit = 16;

uint32_t open_slices;

} // namespace

void start() {
    write_nsacr(NSACR_VFP);
    // A guest could otherwise set breakpoints and watchpoints on the kernel, and on the others.
    DEVCFG_CONTROL &= ~DEVCFG_INVASIVE_DEBUG;
    TZ_OCM_RAM0 = 0;
    open_memory(nullptr);
    // The devices that master the bus do so as Non-secure, whoever drives them.
    TZ_GEM = 3;
    TZ_SDIO = 3;
    TZ_USB = 3;
}

void open_memory(const Partition* guest) {
    uint32_t segments = 0;
    uint32_t slices = 0;
    if (guest != nullptr) {
        segments = (bit(guest->config->size / DDR_SEGMENT_BYTES) - 1U)
                   << guest->config->physical / DDR_SEGMENT_BYTES;
        slices = static_cast<uint32_t>(guest->view.slices.writable);
    }
    // The guest may have cached a slice that it is losing.
    for (uint32_t lost = open_slices & ~slices; lost != 0U; lost &= lost - 1U) {
        const uint32_t slice = memory::address_of_slice(static_cast<uint32_t>(__builtin_ctz(lost)));
        l1_flush_range(address_spaces::non_secure_ocm(slice), URTZ_SLICE_BYTES);
    }
    open_slices = slices;
    TZ_DDR_RAM = segments;
    TZ_OCM_RAM1 = slices << first_slice_bit;
    dsb();
}

void open_devices(const Partition& guest) {
    uint64_t open = guest.view.devices.writable;
    for (const DeviceConfig& device : configuration.devices) {
        const bool is_virtual = device.address == virtual_timer_address &&
                                options.timekeeping != Timekeeping::no_virtual_timer;
        if (device.gate != 0U && !is_virtual) {
            const uint32_t others = REGISTER(device.gate) & ~device.gate_bits;
            REGISTER(device.gate) = (open & 1U) != 0U ? others | device.gate_bits : others;
        }
        open >>= 1U;
    }
    dsb();
}

} // namespace urtz::trustzone
