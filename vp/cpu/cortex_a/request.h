// What passes between a core and the memory system. Times are cycles of the cores' clock.
#pragma once

#include "bus/port.h"
#include "cpu/lockstep.h"

namespace twoworlds::cortex_a {

enum class MemoryType : uint8_t { StronglyOrdered, Device, Normal };

// In the order of the page tables' encoding.
enum class Caching : uint8_t { None, WriteAllocate, WriteThrough, WriteBack };

struct Attributes {
    MemoryType type = MemoryType::StronglyOrdered;
    Caching inner = Caching::None;
    Caching outer = Caching::None;
    bool shared = false;
    bool secure = true;
};

// An allocation reads the rest of a line that is being written.
enum class Purpose : uint8_t { Read, Write, Allocation, Fetch, TableWalk, WriteBack };

// For bytes within one cache line.
struct Request {
    unsigned core;
    Purpose purpose;
    uint32_t address;
    Attributes attributes;
    bool privileged;
    uint64_t cycle;
    // The core's, which has reached `reached`. None for what a cache does on its own.
    Lockstep::Runner* runner = nullptr;
    Tick reached = 0;
    bool timed = true; // not if it rides on an earlier transfer
    uint64_t pc = 0;   // for explanations, as is the next
    bool from_secure_code = false;

    bool writes() const { return purpose == Purpose::Write || purpose == Purpose::WriteBack; }

    Request after(uint64_t cycles) const {
        Request later = *this;
        later.cycle += cycles;
        return later;
    }

    Request with(Purpose other, uint32_t other_address) const {
        Request changed = *this;
        changed.purpose = other;
        changed.address = other_address;
        return changed;
    }
};

enum class BusError : uint8_t { None, Decode, Slave };

struct Reply {
    uint64_t done = 0;
    const Slave* source = nullptr; // none if the core's own cache answered
    uint32_t contention = 0;       // how long it waited for another master
    uint8_t culprit = 0;
    BusError error = BusError::None;

    bool failed() const { return error != BusError::None; }
};

enum class Maintenance : uint8_t { Invalidate = 1, Clean = 2, CleanAndInvalidate = 3 };

inline bool cleans(Maintenance operation) { return operation != Maintenance::Invalidate; }
inline bool invalidates(Maintenance operation) { return operation != Maintenance::Clean; }

} // namespace twoworlds::cortex_a
