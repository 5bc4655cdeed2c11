#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/clock.h"
#include "cpu/statistics.h"

namespace twoworlds {

class Observer;

// The number of r0-r12, sp, lr or pc.
inline std::optional<unsigned> general_register(const std::string& name) {
    for (unsigned n = 0; n < 16; ++n) {
        if (name == (n < 13 ? "r" + std::to_string(n) : std::array{"sp", "lr", "pc"}[n - 13])) {
            return n;
        }
    }
    return std::nullopt;
}

// What any core shows to whoever watches it.
class Processor {
  public:
    // In an order of the core's own, to which it may append.
    using StallCounters = std::vector<uint64_t>;

    virtual ~Processor() = default;

    // From now on it tells the observer of every instruction, and runs slower; or stops doing so.
    virtual void observe_with(Observer* observer) = 0;

    virtual std::map<std::string, uint32_t> registers() const = 0;
    // Only while its observer has halted it. False if there is no such register to write.
    virtual bool set_register(const std::string& name, uint32_t value) = 0;
    // Where an address leads in its present mode and world, whatever the permissions.
    virtual std::optional<uint32_t> physical(uint32_t address) = 0;

    virtual Tick now() const = 0;
    virtual uint64_t busy_cycles() const = 0; // until now(), without sleep
    virtual Statistics statistics() const = 0;
    virtual void read_stalls(StallCounters& counters) const = 0;
    virtual std::vector<Stall> describe_stalls(const StallCounters& counters) const = 0;

    std::vector<Stall> stalls() const {
        StallCounters counters;
        read_stalls(counters);
        return describe_stalls(counters);
    }
};

} // namespace twoworlds
