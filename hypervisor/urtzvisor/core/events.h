// Event gates: a guest hears of queued messages by an interrupt, a task by a signal
// (sections 3.2 and 3.6). One event is handled at a time, and each port waits in line only once.
#pragma once

#include "core/kernel.h"

namespace urtz::events {

// A message has been queued.
void announce(Partition& owner, uint8_t port);

// Just before the partition resumes. Returns false if that made it fault.
bool deliver(Partition& partition);

int32_t watch(const Call& call);
int32_t configure(const Call& call);
int32_t finish(const Call& call);

} // namespace urtz::events
