#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bus/port.h"
#include "bus/sideband.h"

namespace twoworlds {

// Something that firmware did and that its author would want to hear of.
struct Event {
    Tick time = 0;
    unsigned core = 0; // or the number of another bus master
    bool secure = true;
    uint64_t pc = 0;
    std::string kind; // "denied", "stale", "unmapped", "unmodelled", "fault", "lockup", "lockdown"
    std::string access; // "read", "write", "fetch", "return", "write-back" or "table walk"
    uint64_t address = 0;
    std::string unit;
    std::string register_name; // the one that decided
    uint64_t register_value = 0;
    std::string actor;  // who did it, if no core did
    std::string reason; // of a fault or a lockdown, in words

    const char* rule = ""; // these three are the Ruling's
    unsigned index = 0;
    std::optional<Writer> writer;
    std::string subject; // what was used, if the address does not say
    bool silent = false; // firmware got no error

    const char* mode = "";
    uint64_t physical_pc = 0;
    std::optional<uint32_t> code; // the four bytes at the PC
    bool thumb = true;

    void cite(const Ruling& ruling) {
        unit = ruling ? ruling.unit : "";
        register_name = ruling.register_name != nullptr ? ruling.register_name : "";
        register_value = ruling.register_value;
        rule = ruling.rule;
        index = ruling.index;
        writer = ruling.writer != nullptr ? std::optional(*ruling.writer) : std::nullopt;
    }
};

// Bounded, since a guest can cause events for ever.
class EventLog {
  public:
    static constexpr size_t kCapacity = 10'000;

    void add(Event event) {
        added_[event.core % added_.size()] += event.kind != "stale" ? 1 : 0;
        if (events_.size() < kCapacity || event.kind == "lockup" || event.kind == "lockdown") {
            events_.push_back(std::move(event));
        }
    }

    void add_once_per_address(Event event) {
        if (reported_.size() < kCapacity && reported_.insert(event.address).second) {
            events_.push_back(std::move(event));
        }
    }

    // By one master, kept or not. What is merely unmodelled or stale does not count.
    uint64_t refusals(unsigned master) const { return added_[master]; }
    const std::vector<Event>& events() const { return events_; }

  private:
    std::array<uint64_t, kMaxMasters> added_{};
    std::vector<Event> events_;
    std::set<uint64_t> reported_;
};

} // namespace twoworlds
