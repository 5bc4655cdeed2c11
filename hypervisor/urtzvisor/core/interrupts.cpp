#include "core/interrupts.h"

#include "core/hypercall.h"
#include "core/machine.h"
#include "core/ports.h"

namespace urtz::interrupts {
namespace {

Interrupt& interrupt_of(const Call& call) { return kernel.interrupts[call.capability.index]; }

uint8_t highest_level(const PartitionConfig& config) {
    return min(min(config.priority, config.interrupt_limit), top_interrupt_level);
}

int32_t update(const Call& call) {
    const Interrupt& interrupt = interrupt_of(call);
    machine::set_interrupt_enabled(call.capability.index,
                                   interrupt.enabled && !interrupt.in_service);
    return 0;
}

} // namespace

void reset(const Partition& partition) {
    for (const NamedCapability& named : partition.config->capabilities) {
        if (named.kind == Object::interrupt) {
            kernel.interrupts[named.index] = {};
            kernel.interrupts[named.index].owner = partition.id;
            machine::set_interrupt_enabled(named.index, false);
            machine::set_interrupt_level(named.index, 0);
        }
    }
}

void arrived(uint32_t id) {
    Interrupt& interrupt = kernel.interrupts[id];
    if (interrupt.critical) {
        kernel.scheduler.visit_domain0(interrupt.owner);
    } else if (interrupt.enabled) {
        interrupt.in_service = true;
        // Only a task that completes interrupts without receiving them can run out of room.
        if (ports::check_room(interrupt.port, nobody) == 0) {
            ports::post(interrupt.port, {nobody, URTZ_INTERRUPT_MESSAGE, nullptr, &id, sizeof id});
        }
    }
}

int32_t enable(const Call& call) {
    if (!interrupt_of(call).has_port) {
        return URTZ_BAD_ARGUMENT;
    }
    interrupt_of(call).enabled = true;
    return update(call);
}

int32_t disable(const Call& call) {
    interrupt_of(call).enabled = false;
    return update(call);
}

int32_t set_priority(const Call& call) {
    const auto level =
        static_cast<uint8_t>(min<uint32_t>(call.argument(0), highest_level(*call.caller.config)));
    interrupt_of(call).level = level;
    machine::set_interrupt_level(call.capability.index, level);
    return level;
}

int32_t set_port(const Call& call) {
    int32_t error = 0;
    const Capability* const port =
        port_argument(call.caller, call.argument(0), receiving_rights, error);
    if (port == nullptr) {
        return error;
    }
    interrupt_of(call).port = port->index;
    interrupt_of(call).has_port = true;
    return 0;
}

int32_t complete(const Call& call) {
    if (call.caller.config->is_guest) {
        kernel.scheduler.leave_domain0(call.caller.id);
        return 0;
    }
    interrupt_of(call).in_service = false;
    return update(call);
}

int32_t set_critical(const Call& call) {
    interrupt_of(call).critical = call.argument(0) != 0U;
    interrupt_of(call).level = highest_level(*call.caller.config);
    return 0;
}

} // namespace urtz::interrupts
