// Carries out the scheduler's decisions, just before the kernel is left (section 3.2).
#pragma once

#include "core/kernel.h"

namespace urtz::dispatcher {

void boot();
[[noreturn]] void halt();

// The partition whose state is in the processor, if any.
Partition* running();
// The guest that ran last. The Non-secure cache lines, segments and VFP registers are its own.
const Partition* resident();

// Handles one Secure interrupt, if one is pending.
void take_interrupt();

// Switches to the partition that is to run. Until there is one, it sleeps or loads images.
const Partition& next();

} // namespace urtz::dispatcher
