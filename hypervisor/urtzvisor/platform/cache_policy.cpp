#include "platform/cache_policy.h"

#include "caches.h"
#include "platform/address_spaces.h"
#include "platform/measure.h"
#include "world.h"

namespace urtz::cache_policy {

// From the linker script.
extern "C" const uint8_t code_start[], code_end[];
extern "C" uint8_t code_copy[];

namespace {

constexpr uint32_t locked_way = BIT(7);

// The OCM is beside the L2, not behind it, so its addresses cannot be locked there. The code is
// copied to DDR, read into the way, and mapped where it was. DDR is never asked for it again.
void lock_code() {
    const auto copy = reinterpret_cast<uintptr_t>(&code_copy[0]);
    const uint32_t length =
        reinterpret_cast<uintptr_t>(&code_end[0]) - reinterpret_cast<uintptr_t>(&code_start[0]);
    __builtin_memcpy(&code_copy[0], &code_start[0], length);
    l1_flush();
    l2_flush_ways(L2_ALL_WAYS);
    l2_allocate_in(locked_way);
    for (uint32_t offset = 0; offset < length; offset += CACHE_LINE_BYTES) {
        static_cast<void>(*reinterpret_cast<const volatile uint32_t*>(copy + offset));
    }
    dsb();
    address_spaces::map_code(copy);
}

} // namespace

void start() {
    if (options.lock_in_l2) {
        lock_code();
    }
    l2_allocate_in(options.l2_ways);
}

void purge(CachePolicy policy) {
    if (policy == CachePolicy::none) {
        return;
    }
    l1_flush();
    measure::mark(measure::Step::flush_l1);
    l2_wait();
    l2_flush_ways(options.l2_ways);
    take_pending_abort(); // a guest may have left a line that cannot be written back
    measure::mark(measure::Step::flush_l2);
    forget_non_secure_code_and_translations();
    measure::mark(measure::Step::invalidate);
}

} // namespace urtz::cache_policy
