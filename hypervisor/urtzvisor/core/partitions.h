// The life of a partition (section 3.2).
#pragma once

#include "core/kernel.h"

namespace urtz::partitions {

enum class Fault : uint8_t {
    none,
    undefined_instruction,
    prefetch_abort,
    data_abort,
    imprecise_abort,
    bad_signal_stack
};

// Each partition's last fault, for a debugger to read.
struct FaultRecord {
    uint32_t count;
    uint32_t fault;
    uint32_t pc;
    uint32_t address;
};
extern "C" FaultRecord partition_faults[MAX_PARTITIONS];

// Starts them all, unless two have memory in common.
bool boot(const Config& config);

// Halts or restarts the running partition.
void fault(Partition& partition, Fault fault, uint32_t address);
int32_t exit(const Call& call);

void block(Partition& partition, State state, uint8_t awaited);
// Ends a blocking hypercall.
void wake(Partition& partition, int32_t result);

// Takes from these partitions whatever rested on capabilities that they no longer have.
void settle(PartitionSet losers);

} // namespace urtz::partitions
