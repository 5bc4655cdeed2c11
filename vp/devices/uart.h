#pragma once

#include <string>

namespace twoworlds {

// The far end of a serial line.
class Uart {
  public:
    virtual ~Uart() = default;
    // Input waits until the receiver is enabled and has room, as with flow control.
    virtual void send(const std::string& input) = 0;
};

} // namespace twoworlds
