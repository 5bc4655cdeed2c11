#pragma once

#include <optional>
#include <string>

#include "debug/events.h"
#include "debug/watch.h"

namespace twoworlds {

// All that a board can say to whoever runs it.
struct Host {
    std::string console;
    EventLog log;
    Watch watch;
    std::optional<int> exit_status;
    bool locked_up = false;
    bool locked_down = false; // until power-on

    // As the user sees it: a halted core may be ahead of the kernel.
    Tick now() const { return std::max(kernel_time(), watch.latest_halt); }
};

} // namespace twoworlds
