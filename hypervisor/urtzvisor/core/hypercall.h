// The one entry for hypercalls, and the operations on capabilities themselves (section 3.3).
#pragma once

#include "core/kernel.h"

namespace urtz {

// Takes the request from the caller's saved registers, and leaves the result there.
void hypercall(Partition& caller);

// No capability has a right that its kind of object lacks, so checking the right checks the kind.
uint32_t possible_rights(Object kind, const PartitionConfig& holder);

// For an argument that names a port. Returns nullptr, and sets `error`, unless that capability
// has one of `rights`.
Capability* port_argument(const Partition& caller, uint32_t slot, uint32_t rights, int32_t& error);

constexpr uint32_t sending_rights =
    bit(URTZ_SEND) | bit(URTZ_SEND_RECEIVE) | bit(URTZ_SEND_RECEIVE_DONATE);
constexpr uint32_t receiving_rights =
    bit(URTZ_RECEIVE) | bit(URTZ_RECEIVE_BLOCKING) | bit(URTZ_RECEIVE_DONATE) | bit(URTZ_WATCH);

} // namespace urtz
