// What the Sprinter remembers of code, and of the time that it took.
#pragma once

#include <algorithm>
#include <list>
#include <vector>

#include "cpu/m33/instruction.h"
#include "cpu/m33/posture.h"
#include "cpu/m33/windows.h"
#include "cpu/unicorn/engine.h"
#include "memory/code_cache.h"

namespace twoworlds::m33 {

struct Segment;

// What the registers decide about the time of a segment's first instruction: the cycles that a
// division adds, or that its condition failed.
using Variant = unsigned;
constexpr Variant kAnnulled = ~0U;

// One way through a segment, as the exact way took it. It holds again from the same posture, if
// the cache gives the same outcomes, the ports are free and the data takes the same paths.
struct Passage {
    struct Lookup {
        uint32_t tag;
        CodeCache::Outcome outcome;
        bool foreseen = true; // its outcome can be checked before the segment runs
    };

    struct Transfer {
        Path* path;
        uint32_t address;
        unsigned position; // of its instruction
        bool secure;
        bool write;
        int lookup; // if it reads through the cache at a computed address; otherwise negative
    };

    struct Use {
        const Slave* slave;
        unsigned word_cycles;
        Tick period;
        Tick free_at; // its port; once recorded, counted from the passage's start
    };

    struct Tally {
        uint64_t* counter;
        uint64_t amount;
    };

    void note_use(const Slave& slave, bool contended) {
        repeatable = repeatable && !contended && slave.seek_cycles == 0 && slave.row_bytes == 0;
        auto use = std::find_if(uses.begin(), uses.end(), [&](Use u) { return u.slave == &slave; });
        if (use == uses.end()) {
            use = uses.insert(use, {&slave, slave.word_cycles, slave.clock->period(), 0});
        }
        use->free_at = slave.port->free_at;
    }

    const Posture* from = nullptr;
    const Posture* to = nullptr;
    uint64_t stamp = 0; // while the Sprinter's is the same, it can be taken with no check
    int64_t duration = 0;
    uint64_t runs = 0;         // that are yet to be tallied
    int64_t left_at_start = 0; // before the limit, at its last run
    const EngineShortcut* shortcuts = nullptr;
    Variant variant = 0;

    uint64_t sprint = 0; // in which its ports were checked
    uint64_t runs_before_probe = 0;
    std::vector<Transfer> transfers;
    std::vector<Lookup> lookups;
    std::vector<Use> uses;
    std::vector<Tally> tallies;
    int model = -1; // a transfer that all at computed addresses are like, if shortcuts can serve
    bool writes_code_bus = false;
    bool repeatable = true;
    Segment* segment = nullptr;
};

// Instructions that run in a row. Only the first one's time can depend on the registers.
struct Segment : EngineGate {
    std::list<Passage> passages; // the last used first
    std::vector<const Instruction*> instructions;
    std::vector<uint8_t> bytes;
    const uint8_t* home = nullptr; // where they lay when they were last compared
    bool divides = false;
    bool uses_fpu = false;

    // After each failure to record a passage, it waits twice as long to try again.
    unsigned failures = 0;
    unsigned waits = 0;
};

} // namespace twoworlds::m33
