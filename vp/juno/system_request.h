#pragma once

#include <cstdint>
#include <functional>

namespace twoworlds::juno {

// What can be asked of the board as a whole. It happens a delta cycle later.
enum class SystemRequest : uint8_t { Shutdown, Reset, WatchdogReset };
using SystemControl = std::function<void(SystemRequest)>;

} // namespace twoworlds::juno
