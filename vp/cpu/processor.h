#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/clock.h"
#include "cpu/statistics.h"

namespace twoworlds {

class Observer;
struct Inquiry;

// The number in a name such as "s7", if it is below `count`.
inline std::optional<unsigned> register_number(const std::string& name, const char* stem,
                                               unsigned count) {
    for (unsigned n = 0; n < count; ++n) {
        if (name == stem + std::to_string(n)) {
            return n;
        }
    }
    return std::nullopt;
}

// The number of r0-r12, sp, lr or pc.
inline std::optional<unsigned> general_register(const std::string& name) {
    static const std::map<std::string, unsigned> kNamed{{"sp", 13}, {"lr", 14}, {"pc", 15}};
    return kNamed.count(name) != 0 ? kNamed.at(name) : register_number(name, "r", 13);
}

// What any core shows to whoever watches it.
class Processor {
  public:
    // In an order of the core's own, to which it may append.
    using StallCounters = std::vector<uint64_t>;

    virtual ~Processor() = default;

    // From now on it tells the observer of every instruction, and runs slower; or stops doing so.
    virtual void observe_with(Observer* observer) = 0;

    virtual std::map<std::string, uint64_t> registers() const = 0;
    // The FPU's registers. To set_register() they are "s0" and up.
    virtual std::vector<uint32_t> float_words() const = 0;
    // Only while it sleeps, or its observer has halted it. False if the register cannot be written.
    virtual bool set_register(const std::string& name, uint64_t value) = 0;
    // Where an address leads in its present mode and world, whatever the permissions.
    virtual std::optional<uint32_t> physical(uint64_t address) = 0;
    // A register that is mapped inside the core, where no bus reaches it. No side effects.
    virtual std::optional<uint32_t> private_word(uint32_t /*address*/) const { return {}; }

    // Answers it as if for a word at that physical address. No side effects.
    virtual void inquire(Inquiry& inquiry) = 0;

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
