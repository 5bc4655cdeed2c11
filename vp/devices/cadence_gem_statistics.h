#pragma once

#include <deque>

#include "devices/ethernet_frame.h"
#include "devices/peripheral.h"

namespace twoworlds::gem {

// The counters from 0x100. Each is cleared by a read, and sticks at its maximum.
class Statistics {
  public:
    enum class Direction : uint16_t { Sent = 0x100, Received = 0x150 };
    enum class Error : uint16_t {
        Undersize = 0x184,
        Oversize = 0x188,
        NoBuffer = 0x1A0,
        Overrun = 0x1A4,
        IpChecksum = 0x1A8,
        TcpChecksum = 0x1AC,
        UdpChecksum = 0x1B0,
    };

    explicit Statistics(Peripheral* owner);

    void count(Direction direction, const ethernet::Bytes& frame);
    void count(Error error);
    void clear();

  private:
    uint32_t& at(uint32_t offset) { return counters_.at((offset - 0x100) / 4).value; }
    void increment(uint32_t offset, unsigned bits = 32);

    std::deque<Peripheral::Register> counters_;
};

} // namespace twoworlds::gem
