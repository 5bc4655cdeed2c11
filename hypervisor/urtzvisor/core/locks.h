// Locks (section 3.6). Waiters get a lock in the order in which they asked.
#pragma once

#include "core/kernel.h"

namespace urtz::locks {

// A partition neither holds nor waits for a lock to which it has no capability.
void give_up_lost(Partition& partition);

int32_t lock(const Call& call);
int32_t try_lock(const Call& call);
int32_t unlock(const Call& call);

} // namespace urtz::locks
