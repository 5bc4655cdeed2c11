#include "core/partitions.h"

#include "core/hypercall.h"
#include "core/interrupts.h"
#include "core/locks.h"
#include "core/machine.h"
#include "core/memory.h"
#include "core/ports.h"

namespace urtz {

Kernel kernel;

namespace partitions {

FaultRecord partition_faults[MAX_PARTITIONS];

namespace {

void hand_out(const Partition& partition, Object kind, uint8_t index, uint32_t rights) {
    Capability* const capability = kernel.capabilities.create(
        partition.id, kind, index, rights & possible_rights(kind, *partition.config));
    if (capability != nullptr) {
        capability->mapped = kind == Object::device && memory::may_map(partition, *capability);
    }
}

void start(Partition& partition) {
    const PartitionConfig& config = *partition.config;
    hand_out(partition, Object::self, 0, config.fixed_rights[URTZ_SELF]);
    hand_out(partition, Object::address_space, 0, config.fixed_rights[URTZ_ADDRESS_SPACE]);
    hand_out(partition, Object::event_gate, 0, config.fixed_rights[URTZ_EVENT_GATE]);
    for (const NamedCapability& named : config.capabilities) {
        hand_out(partition, named.kind, named.index, named.rights);
    }
    interrupts::reset(partition);
    memory::update_view(partition);
    machine::reset(partition);
    partition.state = State::running;
    kernel.scheduler.wake(partition.id);
}

void stop(Partition& partition) {
    block(partition, State::halted, 0);
    kernel.scheduler.leave_domain0(partition.id);
    interrupts::reset(partition);
    machine::stop(partition);
    settle(kernel.capabilities.erase_all(partition.id));
    memory::free_objects_of(partition);
    ports::empty_those_of(partition);
    partition.gate = {};
    for (PartitionId id = 0; id < kernel.config->partitions.size; ++id) {
        if (kernel.scheduler.donee_of(id) == partition.id) {
            wake(kernel.partitions[id], URTZ_STOPPED);
        }
    }
}

} // namespace

bool boot(const Config& config) {
    if (memory::any_overlap(config.partitions)) {
        return false;
    }
    kernel.config = &config;
    kernel.scheduler.start(config);
    for (Interrupt& interrupt : kernel.interrupts) {
        interrupt.owner = nobody;
    }
    for (PartitionId id = 0; id < config.partitions.size; ++id) {
        kernel.partitions[id].id = id;
        kernel.partitions[id].config = &config.partitions[id];
        start(kernel.partitions[id]);
    }
    return true;
}

void fault(Partition& partition, Fault fault, uint32_t address) {
    FaultRecord& record = partition_faults[partition.id];
    record = {record.count + 1U, static_cast<uint32_t>(fault), partition.context.pc, address};
    stop(partition);
    if (partition.config->restarts) {
        start(partition);
    }
}

int32_t exit(const Call& call) {
    stop(call.caller);
    return 0;
}

void block(Partition& partition, State state, uint8_t awaited) {
    partition.state = state;
    partition.awaited = awaited;
    kernel.scheduler.block(partition.id);
}

void wake(Partition& partition, int32_t result) {
    partition.context.r[0] = static_cast<uint32_t>(result);
    partition.state = State::running;
    kernel.scheduler.wake(partition.id);
}

void settle(PartitionSet losers) {
    for (PartitionId id = 0; id < kernel.config->partitions.size; ++id) {
        if (has(losers, id)) {
            memory::update_view(kernel.partitions[id]);
            locks::give_up_lost(kernel.partitions[id]);
        }
    }
}

} // namespace partitions
} // namespace urtz
