#pragma once

#include "zynq7000/slcr.h"

namespace twoworlds::zynq7000 {

// Keeps the chip's clocks at the rates that the SLCR asks for, through its on_clock_change.
// No clock ever stops: gates are ignored, a PLL that is not locked passes the crystal on, a divisor
// of zero counts as one, and nothing runs faster than kFastest.
class ClockTree {
  public:
    static constexpr uint64_t kFastest = 2'000'000'000;

    ClockTree(Slcr& slcr, uint64_t crystal_hertz);
    ClockTree(const ClockTree&) = delete;
    ClockTree& operator=(const ClockTree&) = delete;

    Clock cpu{kFastest};      // CPU_6x4x; the periods of the next three are multiples of its own
    Clock cpu_3x2x{kFastest}; // the MPCore's timers
    Clock cpu_2x{kFastest};   // OCM, DMA and the interconnect
    Clock cpu_1x{kFastest};   // the peripheral buses and the TTCs
    Clock ddr{kFastest};      // one cycle for each data beat, so twice DDR_3x
    Clock uart{kFastest};
    Clock qspi{kFastest};
    Clock pcap{kFastest};
    std::array<Clock, 2> gem{Clock{kFastest}, Clock{kFastest}}; // for transmitting

  private:
    bool retune();
    Tick period(Slcr::Offset pll_control, unsigned divisor, unsigned edges = 1);

    const Slcr& slcr_;
    uint64_t crystal_hertz_;
    bool faithful_ = true;
};

} // namespace twoworlds::zynq7000
