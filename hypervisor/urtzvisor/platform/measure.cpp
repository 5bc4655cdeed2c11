#include "platform/measure.h"

#if MEASURE
namespace urtz::measure {

constexpr uint32_t kinds = static_cast<uint32_t>(Kind::none);
constexpr uint32_t kept = 256;

// For a debugger to read: the last samples of each kind, in a ring.
extern "C" {
[[gnu::used, gnu::section(".kept")]] extern const char switch_kinds[] =
    "guest_guest task_task guest_task task_guest task_other_guest";
[[gnu::used, gnu::section(".kept")]] extern const char switch_steps[] =
    "trap schedule save_cpu save_timer save_gic flush_l1 flush_l2 invalidate vfp memory devices "
    "restore_cpu restore_timer restore_gic";
uint32_t switch_counts[kinds];
[[gnu::section(".noinit")]] Sample switch_samples[kinds][kept];
}

Sample current;
uint32_t last_mark;

void start() { start_cycle_counter(); }

void end(Kind kind) {
    const auto row = static_cast<uint32_t>(kind);
    if (row < kinds) {
        switch_samples[row][switch_counts[row] % kept] = current;
        dsb();
        ++switch_counts[row];
    }
}

} // namespace urtz::measure
#endif
