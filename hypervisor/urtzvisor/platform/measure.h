// Times each step of each switch with the cycle counter. Unless the system file asks for it, all
// of this compiles to nothing.
#pragma once

#include "a9.h"
#include "system.h" // MEASURE

namespace urtz::measure {

// measure.cpp has the names of both, in this order.
enum class Kind : uint8_t {
    guest_guest,
    task_task,
    guest_task,
    task_guest,
    task_other_guest,
    none
};

enum class Step : uint8_t {
    trap,
    schedule,
    save_cpu,
    save_timer,
    save_gic,
    flush_l1,
    flush_l2,
    invalidate,
    vfp,
    memory,
    devices,
    restore_cpu,
    restore_timer,
    restore_gic,
    count
};

#if MEASURE
struct Sample {
    uint32_t cycles[static_cast<uint32_t>(Step::count)];
};

extern Sample current;
extern uint32_t last_mark;

void start();
void end(Kind kind);

inline void begin() {
    last_mark = cycles();
    current = {};
}

// The time since the last mark belongs to `step`.
inline void mark(Step step) {
    const uint32_t now = cycles();
    current.cycles[static_cast<uint32_t>(step)] += now - last_mark;
    last_mark = now;
}
#else
inline void start() {}
inline void end(Kind /*kind*/) {}
inline void begin() {}
inline void mark(Step /*step*/) {}
#endif

} // namespace urtz::measure
