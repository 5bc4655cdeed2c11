// The registers that decide what the Non-secure world can reach (sections 3.4 and 3.5).
#pragma once

#include "core/kernel.h"

namespace urtz::trustzone {

void start();
// Opens a guest's segments and slices, or nothing, and closes the rest.
void open_memory(const Partition* guest);
void open_devices(const Partition& guest);

} // namespace urtz::trustzone
