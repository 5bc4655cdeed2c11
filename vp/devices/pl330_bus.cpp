#include "devices/pl330_bus.h"

namespace twoworlds::pl330 {

namespace {

const char* reason_for(Fault type) {
    switch (type) {
    case UndefinedInstruction:
        return "undefined instruction";
    case InvalidOperand:
        return "invalid operand";
    case SecureChannel:
        return "DMAGO asked for a Secure channel";
    case SecureEvent:
        return "the event is Secure";
    case SecurePeripheral:
        return "the request line is Secure";
    case SecureAccess:
        return "DMAMOV asked for Secure transfers";
    case StoreDataUnavailable:
        return "a store needs more data than was loaded";
    case LockUp:
        return "the MFIFO will never have room for a load";
    default:
        return "bus error";
    }
}

} // namespace

void Bus::move(const Access& access, uint32_t address, uint8_t* data, unsigned length,
               Answer& answer) {
    constexpr unsigned kPage = 4096; // no AXI burst crosses one
    for (unsigned moved = 0; moved < length;) {
        const uint32_t next = address + moved;
        const unsigned piece = std::min(length - moved, kPage - next % kPage);
        const auto status = send(access, next, data + moved, piece, false, answer);
        if (status == tlm::TLM_BURST_ERROR_RESPONSE) {
            send_words(access, next, data + moved, piece, answer);
        } else {
            answer.failed |= status != tlm::TLM_OK_RESPONSE;
        }
        moved += piece;
    }
}

// A device takes a word at a time, as its bridge would hand them over. The burst that it turned
// down has already held the port for all of them.
void Bus::send_words(const Access& access, uint32_t address, uint8_t* data, unsigned length,
                     Answer& answer) {
    for (unsigned moved = 0; moved < length;) {
        const uint32_t next = address + moved;
        const unsigned piece = std::min(length - moved, 4 - next % 4);
        const auto status = send(access, next, data + moved, piece, true, answer);
        answer.failed |= status != tlm::TLM_OK_RESPONSE;
        moved += piece;
    }
}

tlm::tlm_response_status Bus::send(const Access& access, uint32_t address, uint8_t* data,
                                   unsigned length, bool timed, Answer& answer) {
    Sideband sideband;
    sideband.secure = access.secure;
    sideband.privileged = access.privileged;
    sideband.master = master_;
    sideband.timed = timed;
    const auto command =
        access.kind == Kind::Write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND;
    Transaction transaction(command, address, data, length, sideband);
    sc_core::sc_time delay;
    socket_->b_transport(transaction.payload, delay);
    answer.done = std::max<Tick>(answer.done, kernel_time() + delay.value());

    const auto status = transaction.payload.get_response_status();
    const Sideband& reply = transaction.sideband;
    if (reply.refusal) {
        report("denied", access, address, reply.refusal);
    } else if (reply.unmodelled != nullptr) {
        report("unmodelled", access, address, {reply.unmodelled});
    } else if (status == tlm::TLM_ADDRESS_ERROR_RESPONSE) {
        report("unmapped", access, address, {"bus"});
    } else if (status == tlm::TLM_GENERIC_ERROR_RESPONSE) {
        report("fault", access, address, {"bus"}, "bus error");
    }
    return status;
}

void Bus::report_abort(const Thread& thread, Fault type, const Refusal& refusal) const {
    const Refusal recorded{"DMA", thread.id == kChannels ? "FTRD" : "FTR", type};
    report(refusal ? "denied" : "fault", {Kind::Fetch, thread.id, thread.pc, thread.secure, false},
           thread.pc, refusal ? refusal : recorded, reason_for(type));
}

void Bus::report(const char* kind, const Access& access, uint32_t address, const Refusal& cause,
                 const char* reason) const {
    const std::string actor =
        access.thread == kChannels ? "DMA manager" : "DMA channel " + std::to_string(access.thread);
    constexpr std::array kVerbs{"fetch", "read", "write"};
    Event event;
    event.time = kernel_time();
    event.core = master_;
    event.secure = access.secure;
    event.pc = access.pc;
    event.kind = kind;
    event.access = kVerbs[static_cast<unsigned>(access.kind)];
    event.address = address;
    event.actor = actor;
    event.reason = reason;
    event.cite(cause);
    report_(event);
}

} // namespace twoworlds::pl330
