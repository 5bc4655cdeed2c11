#include "core/events.h"

#include "core/machine.h"
#include "core/memory.h"
#include "core/partitions.h"

namespace urtz::events {
namespace {

constexpr uint32_t thumb_state = bit(5);
// The flags, and the IT, endianness and Thumb state: all of the CPSR that belongs to a task.
constexpr uint32_t user_bits = 0xFE0F'FE20;

bool is_open(const EventGate& gate) { return gate.record.length != 0U && !gate.busy; }

bool signal(Partition& task) {
    Context& context = task.context;
    const uint32_t frame = (context.sp - uint32_t{sizeof(Context)}) & ~7U;
    if (!memory::is_valid({task.id, frame, sizeof(Context)})) {
        partitions::fault(task, partitions::Fault::bad_signal_stack, context.sp);
        return false;
    }
    memory::write({task.id, frame, sizeof(Context)}, &context);
    task.gate.frame = frame;
    context.r[0] = task.gate.record.address;
    context.sp = frame;
    context.lr = machine::signal_return_address();
    const bool thumb = has(task.gate.handler, 0);
    context.pc = task.gate.handler & (thumb ? ~1U : ~3U);
    context.cpsr = (context.cpsr & ~user_bits) | (thumb ? thumb_state : 0U);
    return true;
}

void return_from_signal(Partition& task) {
    Context& context = task.context;
    const uint32_t privileges = context.cpsr & ~user_bits;
    memory::read({task.id, task.gate.frame, sizeof(Context)}, &context);
    context.cpsr = (context.cpsr & user_bits) | privileges;
    context.pc &= (context.cpsr & thumb_state) != 0U ? ~1U : ~3U;
}

} // namespace

void announce(Partition& owner, uint8_t port) {
    EventGate& gate = owner.gate;
    if (!kernel.ports[port].watched) {
        return;
    }
    bool in_line = false;
    for (uint8_t n = 0; n < gate.waiting; ++n) {
        in_line = in_line || gate.ports[n] == port;
    }
    if (!in_line) {
        gate.ports[gate.waiting++] = port;
    }
    if (is_open(gate) && owner.state == State::receiving &&
        kernel.scheduler.donee_of(owner.id) == nobody) {
        partitions::wake(owner, URTZ_INTERRUPTED);
    }
}

bool deliver(Partition& partition) {
    EventGate& gate = partition.gate;
    if (gate.waiting == 0U || !is_open(gate)) {
        return true;
    }
    const Port& port = kernel.ports[gate.ports[0]];
    remove_from(&gate.ports[0], gate.waiting, gate.ports[0]);
    const urtz_event event{port.watcher, port.queued};
    memory::write(gate.record, &event);
    gate.busy = true;
    if (partition.config->is_guest) {
        machine::raise_event_interrupt();
        return true;
    }
    return signal(partition);
}

int32_t watch(const Call& call) {
    const uint8_t index = call.capability.index;
    Port& port = kernel.ports[index];
    port.watched = call.argument(0) != 0U;
    port.watcher = static_cast<uint8_t>(kernel.capabilities.slot_of(call.capability));
    if (!port.watched) {
        remove_from(&call.caller.gate.ports[0], call.caller.gate.waiting, index);
    } else if (port.queued != 0U) {
        announce(call.caller, index);
    }
    return 0;
}

int32_t configure(const Call& call) {
    const uint32_t address = call.argument(0);
    const Buffer record{call.caller.id, address, address == 0U ? 0U : uint32_t{sizeof(urtz_event)}};
    if (!memory::is_valid(record)) {
        return URTZ_BAD_ADDRESS;
    }
    call.caller.gate.record = record;
    call.caller.gate.handler = call.argument(1);
    return 0;
}

int32_t finish(const Call& call) {
    if (!call.caller.gate.busy) {
        return URTZ_EMPTY;
    }
    call.caller.gate.busy = false;
    if (call.caller.config->is_guest) {
        return 0;
    }
    return_from_signal(call.caller);
    return static_cast<int32_t>(call.caller.context.r[0]);
}

} // namespace urtz::events
