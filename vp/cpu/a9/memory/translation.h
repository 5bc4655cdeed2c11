// Armv7's short-descriptor translation tables.
#pragma once

#include <functional>

#include "cpu/a9/state.h"
#include "cpu/a9/surroundings.h"
#include "cpu/cortex_a/request.h"

namespace twoworlds::a9 {

struct Mapping {
    uint32_t base = 1; // which no address matches
    uint32_t mask = 0;
    uint32_t offset = 0; // from virtual to physical
    Attributes attributes;
    bool secure_world = true;
    bool global = true;
    bool flat = false; // the MMU was off
    bool execute_never = false;
    uint8_t permissions = 0;
    uint8_t domain = 0;
    uint8_t asid = 0;

    bool covers(uint32_t address) const { return (address & mask) == base; }
    bool section() const { return !has_bit(mask, 16); }
};

struct Descriptor {
    uint32_t value;
    BusError error;
};

inline FaultStatus external_abort(BusError error) {
    return error == BusError::None
               ? fault::NONE
               : fault::EXTERNAL | (error == BusError::Slave ? fault::SLAVE_ERROR : 0);
}

using TableReader = std::function<Descriptor(uint32_t address, const Attributes&)>;

// One world's registers.
struct Regime {
    const Cp15Bank& cp15;
    bool secure;

    bool enabled() const { return has_bit(cp15[SCTLR], sctlr::M); }
    uint8_t asid() const { return field(cp15[CONTEXTIDR], 7, 0); }

    FaultStatus walk(uint32_t address, const TableReader& read, Mapping& mapping) const;
    Mapping flat(uint32_t address, Purpose purpose) const;
    FaultStatus check(const Mapping& mapping, Purpose purpose, bool privileged) const;
    // With the caches that SCTLR has turned off left out.
    Attributes in_effect(Attributes attributes, Purpose purpose) const;
};

} // namespace twoworlds::a9
