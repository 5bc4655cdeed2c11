#include "core/ipc.h"

#include "core/hypercall.h"
#include "core/machine.h"
#include "core/memory.h"
#include "core/partitions.h"
#include "core/ports.h"

namespace urtz::ipc {
namespace {

Buffer buffer_argument(const Call& call, uint32_t first) {
    return {call.caller.id, call.argument(first), call.argument(first + 1U)};
}

int32_t check_send(const Call& call) {
    const Buffer text = buffer_argument(call, 0);
    if (text.length > URTZ_MAX_MESSAGE_BYTES) {
        return URTZ_BAD_ARGUMENT;
    }
    return memory::is_valid(text) ? ports::check_room(call.capability.index, call.caller.id)
                                  : URTZ_BAD_ADDRESS;
}

void post(const Call& call, const Capability* reply) {
    const Buffer text = buffer_argument(call, 0);
    const bool empty = text.length == 0U;
    const bool grants = reply != nullptr && !reply->one_time;
    ports::post(call.capability.index,
                {call.caller.id, grants ? URTZ_GRANT_MESSAGE : URTZ_DATA_MESSAGE, reply,
                 empty ? nullptr : machine::open(text), text.length});
    if (!empty) {
        machine::close(text);
    }
}

// The result is written when the caller wakes.
int32_t wait(Partition& caller, uint8_t port, const Buffer& inbox, PartitionId donee) {
    caller.inbox = inbox;
    partitions::block(caller, State::receiving, port);
    if (donee != nobody) {
        kernel.scheduler.donate(caller.id, donee);
    }
    return 0;
}

// Sends a message and a capability for the answer. Returns the reply port, or an error.
int32_t request(const Call& call) {
    const bool permanent = (call.argument(2) & URTZ_PERMANENT) != 0U;
    int32_t error = 0;
    Capability* const port =
        port_argument(call.caller, call.argument(2) & ~URTZ_PERMANENT, receiving_rights, error);
    if (port == nullptr) {
        return error;
    }
    if (permanent && !port->allows(URTZ_GRANT)) {
        return URTZ_DENIED;
    }
    error = memory::is_valid(buffer_argument(call, 3)) ? check_send(call) : URTZ_BAD_ADDRESS;
    if (error != 0) {
        return error;
    }
    Capability* const reply = kernel.capabilities.derive(
        *port, ports::owner_of(call.capability.index).id, bit(URTZ_SEND));
    if (reply == nullptr) {
        return URTZ_FULL;
    }
    reply->one_time = !permanent;
    post(call, reply);
    return port->index;
}

} // namespace

int32_t send(const Call& call) {
    const int32_t error = check_send(call);
    if (error == 0) {
        post(call, nullptr);
    }
    return error;
}

int32_t receive(const Call& call) {
    const Buffer inbox = buffer_argument(call, 0);
    return memory::is_valid(inbox) ? ports::take(call.capability.index, nobody, inbox)
                                   : URTZ_BAD_ADDRESS;
}

int32_t receive_blocking(const Call& call) {
    const int32_t result = receive(call);
    return result == URTZ_EMPTY
               ? wait(call.caller, call.capability.index, buffer_argument(call, 0), nobody)
               : result;
}

int32_t send_receive(const Call& call) {
    const int32_t port = request(call);
    return port < 0 ? port
                    : ports::take(static_cast<uint8_t>(port), nobody, buffer_argument(call, 3));
}

int32_t send_receive_donate(const Call& call) {
    const PartitionId server = ports::owner_of(call.capability.index).id;
    // A server that has donated to the caller, and waits at this port, is freed by the request.
    if (kernel.scheduler.would_deadlock(call.caller.id, server) &&
        !ports::is_awaited(call.capability.index, call.caller.id)) {
        return URTZ_DEADLOCK;
    }
    const int32_t port = request(call);
    return port < 0
               ? port
               : wait(call.caller, static_cast<uint8_t>(port), buffer_argument(call, 3), server);
}

int32_t receive_donate(const Call& call) {
    const Buffer inbox = buffer_argument(call, 0);
    if (!memory::is_valid(inbox)) {
        return URTZ_BAD_ADDRESS;
    }
    int32_t error = 0;
    const Capability* const port =
        port_argument(call.caller, call.argument(2), sending_rights, error);
    if (port == nullptr) {
        return error;
    }
    const Partition& server = ports::owner_of(port->index);
    const int32_t result = ports::take(call.capability.index, server.id, inbox);
    if (result != URTZ_EMPTY) {
        return result;
    }
    if (server.state == State::halted) {
        return URTZ_STOPPED;
    }
    return kernel.scheduler.would_deadlock(call.caller.id, server.id)
               ? URTZ_DEADLOCK
               : wait(call.caller, call.capability.index, inbox, server.id);
}

} // namespace urtz::ipc
