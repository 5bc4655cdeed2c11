// What happens to the caches when the Non-secure world changes hands.
//
// A line is tagged Secure or Non-secure, but not by guest, and a hit never reaches the memory's
// filter. So unless they are purged, the next guest can read the last one's lines. Giving each
// guest its own ways would not help, because lockdown limits allocation and not hits. But it can
// confine all lines to a few ways, and then only those need flushing.
#pragma once

#include "platform/options.h"

namespace urtz::cache_policy {

// Locks the kernel's code in one way of the L2, and limits allocation to the policy's ways.
void start();
void purge(CachePolicy policy);

} // namespace urtz::cache_policy
