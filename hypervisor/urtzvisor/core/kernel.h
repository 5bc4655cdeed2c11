// All the state of the kernel's policy. Nothing in this folder touches the hardware: it asks
// through machine.h, so it also runs, and is tested, on the host.
#pragma once

#include "core/capabilities.h"
#include "core/scheduler.h"

namespace urtz {

// What a trap saves. arch/entry.S knows this layout.
struct Context {
    uint32_t r[13];
    uint32_t sp;
    uint32_t lr;
    uint32_t pc;
    uint32_t cpsr;
};

// A range that is known to lie in its owner's memory.
struct Buffer {
    PartitionId owner;
    uint32_t address;
    uint32_t length;
};

// Objects of one kind, one bit each.
struct Mappings {
    uint64_t readable;
    uint64_t writable;

    bool operator==(const Mappings& other) const {
        return readable == other.readable && writable == other.writable;
    }
};

// What a partition reaches besides its own memory.
struct View {
    Mappings devices;
    Mappings slices;
    Mappings pages;
};

struct EventGate {
    Buffer record; // empty while events are off
    uint32_t handler;
    uint32_t frame; // where a task's registers are while its handler runs
    bool busy;
    uint8_t waiting;
    uint8_t ports[MAX_PORTS]; // oldest first
};

enum class State : uint8_t { running, receiving, locking, halted };

struct Partition {
    Context context;
    const PartitionConfig* config;
    PartitionId id;
    State state;
    uint8_t awaited; // a port or a lock
    Buffer inbox;
    View view;
    EventGate gate;
};

struct Message {
    Message* next;
    PartitionId sender; // nobody, for an interrupt
    uint8_t kind;
    int8_t capability;
    uint32_t length;
    uint8_t bytes[URTZ_MAX_MESSAGE_BYTES];
};

struct Port {
    Message* oldest;
    uint8_t queued;
    uint8_t queued_from[MAX_PARTITIONS + 1]; // the last counts interrupts
    bool watched;
    uint8_t watcher; // a slot of the owner
};

struct Lock {
    bool held;
    PartitionId holder;
    uint8_t waiting;
    PartitionId waiters[MAX_PARTITIONS]; // oldest first
};

struct Interrupt {
    PartitionId owner;
    uint8_t level;
    bool critical;
    bool has_port;
    uint8_t port;
    bool enabled;
    bool in_service;
};

struct Pages {
    uint32_t physical;
    uint32_t count; // 0 while the object is free
};

struct Kernel {
    const Config* config;
    Partition partitions[MAX_PARTITIONS];
    Scheduler scheduler;
    Capabilities capabilities;
    Port ports[MAX_PORTS];
    Message* free_messages;
    uint32_t messages_ever_used;
    Lock locks[MAX_LOCKS];
    Interrupt interrupts[interrupt_ids];
    Pages pages[MAX_PARTITIONS * URTZ_PAGE_OBJECTS];
    uint32_t slices_in_use;
};

extern Kernel kernel;

// A hypercall whose capability and right have been checked.
struct Call {
    Partition& caller;
    Capability& capability;

    uint32_t argument(uint32_t n) const { return caller.context.r[2U + n]; }
};

// Takes `item` out of a queue of `size` bytes, if it is there.
inline void remove_from(uint8_t* queue, uint8_t& size, uint8_t item) {
    uint8_t kept = 0;
    for (uint8_t n = 0; n < size; ++n) {
        if (queue[n] != item) {
            queue[kept++] = queue[n];
        }
    }
    size = kept;
}

} // namespace urtz
