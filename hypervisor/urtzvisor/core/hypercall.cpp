#include "core/hypercall.h"

#include "core/events.h"
#include "core/interrupts.h"
#include "core/ipc.h"
#include "core/locks.h"
#include "core/memory.h"
#include "core/partitions.h"
#include "core/ports.h"

namespace urtz {
namespace {

int32_t grant(const Call& call) {
    const uint32_t rights = call.argument(0);
    if ((rights & ~call.capability.rights) != 0U || (rights & receiving_rights) != 0U) {
        return URTZ_DENIED;
    }
    int32_t error = 0;
    Capability* const port = port_argument(call.caller, call.argument(1), sending_rights, error);
    if (port == nullptr) {
        return error;
    }
    error = ports::check_room(port->index, call.caller.id);
    if (error != 0) {
        return error;
    }
    const Capability* const granted =
        kernel.capabilities.derive(call.capability, ports::owner_of(port->index).id, rights);
    if (granted == nullptr) {
        return URTZ_FULL;
    }
    ports::post(port->index, {call.caller.id, URTZ_GRANT_MESSAGE, granted, nullptr, 0});
    if (port->one_time) {
        Capabilities::erase(*port);
    }
    return static_cast<int32_t>(kernel.capabilities.grant_id(*granted));
}

int32_t revoke(const Call& call) {
    if (call.argument(0) == URTZ_ALL_GRANTS) {
        partitions::settle(Capabilities::revoke_grants(call.capability));
        return 0;
    }
    Capability* const granted = kernel.capabilities.descendant(call.capability, call.argument(0));
    if (granted == nullptr) {
        return URTZ_BAD_ARGUMENT;
    }
    partitions::settle(Capabilities::revoke(*granted));
    return 0;
}

int32_t drop(const Call& call) {
    if (kernel.capabilities.slot_of(call.capability) < URTZ_FIRST_NAMED) {
        return URTZ_DENIED;
    }
    const Capability dropped = call.capability;
    partitions::settle(Capabilities::erase(call.capability));
    if (dropped.parent == nullptr) {
        memory::free_object(dropped.kind, dropped.index);
    }
    return 0;
}

bool is_named(const char* name, const uint8_t* wanted, uint32_t length) {
    for (uint32_t n = 0; n < length; ++n) {
        if (name[n] == '\0' || static_cast<uint8_t>(name[n]) != wanted[n]) {
            return false;
        }
    }
    return name[length] == '\0';
}

int32_t lookup(const Call& call) {
    const Buffer buffer{call.caller.id, call.argument(0), call.argument(1)};
    if (buffer.length > URTZ_MAX_NAME_BYTES) {
        return URTZ_BAD_ARGUMENT;
    }
    if (!memory::is_valid(buffer)) {
        return URTZ_BAD_ADDRESS;
    }
    uint8_t wanted[URTZ_MAX_NAME_BYTES];
    memory::read(buffer, &wanted[0]);
    uint32_t slot = URTZ_FIRST_NAMED;
    for (const NamedCapability& named : call.caller.config->capabilities) {
        const Capability& held = kernel.capabilities.space_of(call.caller.id)[slot];
        if (is_named(named.name, &wanted[0], buffer.length) && held.kind == named.kind &&
            held.index == named.index) {
            return static_cast<int32_t>(slot);
        }
        ++slot;
    }
    return URTZ_NO_CAPABILITY;
}

using Handler = int32_t (*)(const Call&);

// In the order of urtz_operation.
// clang-format off
constexpr Handler handlers[] = {
    grant, revoke, drop,
    lookup, partitions::exit,
    memory::create_pages, memory::create_slice,
    memory::map, memory::unmap,
    ipc::send, ipc::receive, ipc::receive_blocking, ipc::send_receive, ipc::send_receive_donate,
    ipc::receive_donate, events::watch,
    events::configure, events::finish,
    locks::lock, locks::try_lock, locks::unlock,
    interrupts::enable, interrupts::disable, interrupts::set_priority, interrupts::set_port,
    interrupts::complete, interrupts::set_critical,
};
// clang-format on
static_assert(sizeof(handlers) == URTZ_OPERATION_COUNT * sizeof(Handler));

int32_t invoke(Partition& caller, uint32_t slot, uint32_t operation) {
    int32_t error = 0;
    Capability* const capability = kernel.capabilities.use(caller.id, slot, error);
    if (capability == nullptr) {
        return error;
    }
    if (operation >= URTZ_OPERATION_COUNT ||
        (operation != URTZ_DROP && !capability->allows(operation))) {
        return URTZ_DENIED;
    }
    const int32_t result = handlers[operation]({caller, *capability});
    if (capability->one_time && capability->is_live()) {
        Capabilities::erase(*capability);
    }
    return result;
}

} // namespace

void hypercall(Partition& caller) {
    const int32_t result = invoke(caller, caller.context.r[0], caller.context.r[1]);
    caller.context.r[0] = static_cast<uint32_t>(result);
}

uint32_t possible_rights(Object kind, const PartitionConfig& holder) {
    constexpr uint32_t sharing = bit(URTZ_GRANT) | bit(URTZ_REVOKE);
    switch (kind) {
    case Object::self:
        return bit(URTZ_LOOKUP) | bit(URTZ_EXIT);
    case Object::address_space:
        return bit(URTZ_CREATE_PAGES) | bit(URTZ_CREATE_SLICE);
    case Object::event_gate:
        return bit(URTZ_CONFIGURE) | bit(URTZ_FINISH);
    case Object::port:
        return sharing | sending_rights | receiving_rights;
    case Object::lock:
        return sharing | bit(URTZ_LOCK) | bit(URTZ_TRY_LOCK) | bit(URTZ_UNLOCK);
    case Object::interrupt:
        return bit(URTZ_COMPLETE) |
               (holder.is_guest ? bit(URTZ_SET_CRITICAL)
                                : bit(URTZ_ENABLE) | bit(URTZ_DISABLE) | bit(URTZ_SET_PRIORITY) |
                                      bit(URTZ_SET_PORT));
    case Object::device:
    case Object::pages:
    case Object::slice:
        return sharing | bit(URTZ_MAP) | bit(URTZ_UNMAP) | bit(URTZ_WRITE);
    default:
        return 0;
    }
}

Capability* port_argument(const Partition& caller, uint32_t slot, uint32_t rights, int32_t& error) {
    Capability* const port = kernel.capabilities.use(caller.id, slot, error);
    if (port != nullptr && (port->rights & rights) == 0U) {
        error = URTZ_DENIED;
        return nullptr;
    }
    return port;
}

} // namespace urtz
