#pragma once

#include "devices/pl330_bus.h"

namespace twoworlds::pl330 {

// The instruction cache. A line belongs to the channel that filled it, so no thread can run what
// another was allowed to fetch.
class Fetcher {
  public:
    struct Result {
        Tick ready_at = 0; // of the lines that had to be filled
        bool failed = false;
        Instruction instruction;
        unsigned length = 0;
    };

    explicit Fetcher(Bus& bus) : bus_(bus) {}

    Result fetch(const Thread& channel);
    void invalidate(unsigned channel);

  private:
    static constexpr unsigned kLineBytes = 16;

    struct Line {
        std::optional<unsigned> channel;
        uint32_t address = 0;
        std::array<uint8_t, kLineBytes> bytes{};
    };

    uint8_t byte_at(const Thread& channel, uint32_t address, Bus::Answer& answer);

    Bus& bus_;
    std::array<Line, 8> lines_; // the most recently used first
};

} // namespace twoworlds::pl330
