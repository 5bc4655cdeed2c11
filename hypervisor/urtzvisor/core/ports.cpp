#include "core/ports.h"

#include "core/events.h"
#include "core/memory.h"
#include "core/partitions.h"

namespace urtz::ports {
namespace {

// In Secure DDR, and never cleared: no byte of it is read before it is written.
[[gnu::section(".noinit")]] Message pool[MAX_PORTS * (MAX_PARTITIONS + 1) * URTZ_QUEUED_PER_SENDER];

Message& allocate() {
    Message* const recycled = kernel.free_messages;
    if (recycled == nullptr) {
        return pool[kernel.messages_ever_used++];
    }
    kernel.free_messages = recycled->next;
    return *recycled;
}

uint8_t& queued_from(uint8_t port, PartitionId sender) {
    return kernel.ports[port].queued_from[sender == nobody ? MAX_PARTITIONS : sender];
}

void remove(uint8_t port, Message*& link) {
    Message& message = *link;
    link = message.next;
    --kernel.ports[port].queued;
    --queued_from(port, message.sender);
    message.next = kernel.free_messages;
    kernel.free_messages = &message;
}

// What does not fit is cut off, or a long message could block the queue.
int32_t hand_over(uint8_t port, Buffer inbox, const volatile void* bytes, uint32_t length,
                  PartitionId sender, uint32_t kind, int32_t capability) {
    inbox.length = min(inbox.length, length);
    memory::write(inbox, bytes);
    const bool tells_sender = kernel.config->ports[port].privileged && sender != nobody;
    Context& context = owner_of(port).context;
    context.r[1] = static_cast<uint32_t>(capability);
    context.r[2] = static_cast<uint32_t>(tells_sender ? sender : URTZ_NONE);
    context.r[3] = kind;
    return static_cast<int32_t>(inbox.length);
}

void enqueue(uint8_t port, const Letter& letter, int32_t capability) {
    Message& message = allocate();
    message.next = nullptr;
    message.sender = letter.sender;
    message.kind = letter.kind;
    message.capability = static_cast<int8_t>(capability);
    message.length = letter.length;
    for (uint32_t n = 0; n < letter.length; ++n) {
        message.bytes[n] = static_cast<const volatile uint8_t*>(letter.bytes)[n];
    }
    Message** end = &kernel.ports[port].oldest;
    while (*end != nullptr) {
        end = &(*end)->next;
    }
    *end = &message;
    ++kernel.ports[port].queued;
    ++queued_from(port, letter.sender);
}

} // namespace

Partition& owner_of(uint8_t port) { return kernel.partitions[kernel.config->ports[port].owner]; }

bool is_awaited(uint8_t port, PartitionId sender) {
    const Partition& owner = owner_of(port);
    const PartitionId donee = kernel.scheduler.donee_of(owner.id);
    return owner.state == State::receiving && owner.awaited == port &&
           (donee == nobody || donee == sender);
}

int32_t check_room(uint8_t port, PartitionId sender) {
    if (owner_of(port).state == State::halted) {
        return URTZ_STOPPED;
    }
    const bool fits =
        is_awaited(port, sender) || queued_from(port, sender) < URTZ_QUEUED_PER_SENDER;
    return fits ? 0 : URTZ_FULL;
}

void post(uint8_t port, const Letter& letter) {
    Partition& owner = owner_of(port);
    const int32_t capability =
        letter.capability != nullptr ? kernel.capabilities.slot_of(*letter.capability) : URTZ_NONE;
    if (is_awaited(port, letter.sender)) {
        partitions::wake(owner, hand_over(port, owner.inbox, letter.bytes, letter.length,
                                          letter.sender, letter.kind, capability));
    } else {
        enqueue(port, letter, capability);
        events::announce(owner, port);
    }
}

int32_t take(uint8_t port, PartitionId sender, const Buffer& inbox) {
    for (Message** link = &kernel.ports[port].oldest; *link != nullptr; link = &(*link)->next) {
        const Message& message = **link;
        if (sender == nobody || sender == message.sender) {
            const int32_t length = hand_over(port, inbox, &message.bytes[0], message.length,
                                             message.sender, message.kind, message.capability);
            remove(port, *link);
            return length;
        }
    }
    return URTZ_EMPTY;
}

void empty_those_of(const Partition& owner) {
    for (uint8_t port = 0; port < kernel.config->ports.size; ++port) {
        if (&owner_of(port) == &owner) {
            kernel.ports[port].watched = false;
            while (kernel.ports[port].oldest != nullptr) {
                remove(port, kernel.ports[port].oldest);
            }
        }
    }
}

} // namespace urtz::ports
