// Ports and their queues (section 3.6).
//
// Only a port's owner receives from it. Each sender has its own quota at each port, and the pool
// holds all the quotas at once, so no partition can use up another's room.
#pragma once

#include "core/kernel.h"

namespace urtz::ports {

struct Letter {
    PartitionId sender; // nobody, for the kernel
    urtz_message_kind kind;
    const Capability* capability; // of the recipient, or nullptr
    const volatile void* bytes;
    uint32_t length;
};

Partition& owner_of(uint8_t port);

// Whether the owner is blocked there for this sender. A donor waits for its donee alone.
bool is_awaited(uint8_t port, PartitionId sender);

// Returns 0 if the sender may post now, or else an error.
int32_t check_room(uint8_t port, PartitionId sender);
// Copies straight to an owner that waits for it, and otherwise into the queue.
void post(uint8_t port, const Letter& letter);

// Gives the owner the oldest message from `sender`, or from anyone if that is nobody.
// Returns its length, or URTZ_EMPTY.
int32_t take(uint8_t port, PartitionId sender, const Buffer& inbox);

void empty_those_of(const Partition& owner);

} // namespace urtz::ports
