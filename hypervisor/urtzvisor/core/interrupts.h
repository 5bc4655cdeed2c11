// Interrupts that reach the kernel: those of tasks, and the critical ones of guests (section 3.8).
#pragma once

#include "core/kernel.h"

namespace urtz::interrupts {

// Gives a partition its interrupts, disabled and at the lowest level.
void reset(const Partition& partition);

// The interrupt has come, and is now disabled.
void arrived(uint32_t id);

int32_t enable(const Call& call);
int32_t disable(const Call& call);
int32_t set_priority(const Call& call);
int32_t set_port(const Call& call);
int32_t complete(const Call& call);
int32_t set_critical(const Call& call);

} // namespace urtz::interrupts
