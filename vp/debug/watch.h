// What the user wants to hear of while the cores run, and what has been heard.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "base/clock.h"

namespace twoworlds {

struct Mark {
    Tick time;
    unsigned core;
    bool secure;
    // Of timed functions: "called" and "returned". Of timed interrupts: "raised". When tracing,
    // also "exception", "resumed", "world", "asleep", "awake" and "function", and all interrupts.
    const char* kind;
    uint64_t address;  // of the function, or of the first instruction afterwards
    uint64_t physical; // of that instruction
    int64_t value;     // an exception's or interrupt's number; for "returned", the time of the call
};

struct Watchpoint {
    uint64_t address;
    uint64_t length;
    bool reads;
    bool writes;
};

// Code that is also run at other virtual addresses than it was linked for, as KVM's is in EL2.
struct Alias {
    uint64_t physical;
    uint64_t length;
    uint64_t linked;
};

// Why a core stands still, before an instruction or an access.
struct Halt {
    Tick time;
    unsigned core;
    const char* reason; // "breakpoint", "step", "world", "fault", "read" or "write"
    uint64_t address;
};

struct Watch {
    std::vector<uint64_t> boundaries; // of functions, in order; the profile has a row for each span
    std::vector<Alias> aliases;
    std::set<uint64_t> timed_functions;
    std::set<int> timed_interrupts;
    bool tracing = false;
    bool tracing_functions = false;

    std::set<uint64_t> breakpoints;
    std::vector<Watchpoint> watchpoints;
    std::set<unsigned> stepping; // these cores halt before each instruction
    bool halt_on_world_switch = false;
    bool halt_on_fault = false; // an abort or fault, or a refusal that causes none

    std::vector<Mark> marks; // whoever runs the board takes them away
    std::optional<Halt> halt;
    Tick latest_halt = 0;

    void raised(Tick time, unsigned core, bool secure, int number) {
        if (tracing || timed_interrupts.count(number) != 0) {
            marks.push_back({time, core, secure, "raised", 0, 0, number});
        }
    }
};

} // namespace twoworlds
