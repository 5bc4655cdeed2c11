// Copies a partition's binary out of the system image. The kernel cannot be preempted, so it
// copies a little at a time, and a partition that restarts is loaded in its own turns.
#pragma once

#include "core/kernel.h"

namespace urtz::loader {

void begin(const Partition& partition);
bool is_loading(const Partition& partition);
// Returns whether there is more.
bool load_some(const Partition& partition);

} // namespace urtz::loader
