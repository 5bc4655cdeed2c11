// What the policy asks of the hardware. platform/ answers on the Zynq, and a fake in the tests.
#pragma once

#include "core/kernel.h"

namespace urtz::machine {

// Where the kernel can reach a buffer, until it closes it. Only the running partition's buffers
// are read.
volatile uint8_t* open(const Buffer& buffer);
void close(const Buffer& buffer);

// The partition's view has changed.
void remap(const Partition& partition);
void clear_slice(uint32_t index);

// The partition has stopped. If it is to start again, it gets a fresh image and fresh registers.
void stop(const Partition& partition);
void reset(Partition& partition);

// Where a task's event handler returns to: code that calls URTZ_FINISH.
uint32_t signal_return_address();
// Interrupts the running guest.
void raise_event_interrupt();

// Of tasks' interrupts.
void set_interrupt_enabled(uint32_t id, bool enabled);
void set_interrupt_level(uint32_t id, uint8_t level);

} // namespace urtz::machine
