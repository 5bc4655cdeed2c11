#include "core/locks.h"

#include "core/partitions.h"

namespace urtz::locks {
namespace {

bool holds(const Partition& partition, const Lock& lock) {
    return lock.held && lock.holder == partition.id;
}

bool has_capability(const Partition& partition, uint8_t index) {
    bool found = false;
    for (const Capability& capability : kernel.capabilities.space_of(partition.id)) {
        found = found || (capability.kind == Object::lock && capability.index == index);
    }
    return found;
}

// Skips waiters that lost their capability together with the holder.
void pass_on(uint8_t index) {
    Lock& lock = kernel.locks[index];
    lock.held = false;
    while (lock.waiting != 0U && !lock.held) {
        Partition& next = kernel.partitions[lock.waiters[0]];
        remove_from(&lock.waiters[0], lock.waiting, next.id);
        lock.held = has_capability(next, index);
        lock.holder = next.id;
        partitions::wake(next, lock.held ? 0 : URTZ_REVOKED);
    }
}

} // namespace

void give_up_lost(Partition& partition) {
    for (uint8_t index = 0; index < MAX_LOCKS; ++index) {
        Lock& lock = kernel.locks[index];
        const bool waits = partition.state == State::locking && partition.awaited == index;
        if (holds(partition, lock) && !has_capability(partition, index)) {
            pass_on(index);
        } else if (waits && !has_capability(partition, index)) {
            remove_from(&lock.waiters[0], lock.waiting, partition.id);
            partitions::wake(partition, URTZ_REVOKED);
        }
    }
}

int32_t try_lock(const Call& call) {
    Lock& lock = kernel.locks[call.capability.index];
    if (lock.held) {
        return holds(call.caller, lock) ? URTZ_DEADLOCK : URTZ_BUSY;
    }
    lock.held = true;
    lock.holder = call.caller.id;
    return 0;
}

int32_t lock(const Call& call) {
    const int32_t result = try_lock(call);
    if (result == URTZ_BUSY) {
        Lock& wanted = kernel.locks[call.capability.index];
        wanted.waiters[wanted.waiting++] = call.caller.id;
        partitions::block(call.caller, State::locking, call.capability.index);
    }
    return result;
}

int32_t unlock(const Call& call) {
    if (!holds(call.caller, kernel.locks[call.capability.index])) {
        return URTZ_DENIED;
    }
    pass_on(call.capability.index);
    return 0;
}

} // namespace urtz::locks
