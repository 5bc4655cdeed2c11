// Events, and the answer to what would become of an access.
#include "bus/inquiry.h"
#include "cpu/m33/core.h"

namespace twoworlds::m33 {

namespace {

constexpr uint32_t kSgInstruction = 0xE97F'E97F;

std::optional<uint32_t> code_at(Matrix& matrix, uint32_t address) {
    uint32_t code = 0;
    auto* bytes = reinterpret_cast<uint8_t*>(&code);
    // Where memory ends, there may be only one halfword.
    matrix.backdoor(tlm::TLM_READ_COMMAND, address + 2, bytes + 2, 2, Backdoor::AsMapped);
    return matrix.backdoor(tlm::TLM_READ_COMMAND, address, bytes, 2, Backdoor::AsMapped)
               ? std::optional(code)
               : std::nullopt;
}

} // namespace

Event Core::event(const char* kind, const char* access, uint32_t address,
                  const Refusal& refusal) const {
    Event event;
    event.time = pipeline_.next_beat();
    event.core = id_;
    event.secure = state_.secure;
    event.pc = event.physical_pc = pc();
    event.kind = kind;
    event.access = access;
    event.address = address;
    event.cite(refusal);
    event.mode = state_.handler_mode()              ? "handler"
                 : state_.privileged(state_.secure) ? "privileged thread"
                                                    : "unprivileged thread";
    if (current_ != nullptr) { // else it is entering or leaving an exception
        event.code = code_at(matrix_, event.pc);
    }
    return event;
}

void Core::report_use(const char* subject, const Refusal& refusal) {
    Event denied = event("denied", "use", pc(), refusal);
    denied.subject = subject;
    host_.log.add(std::move(denied));
}

void Core::inquire(Inquiry& inquiry) {
    const uint32_t address = inquiry.address;
    const bool fetch = inquiry.access == Inquiry::Access::Fetch;
    Attribution attribution = state_.sau.attribute(idau_, address, inquiry.secure, fetch);
    const bool secure = attribution.security != Security::NonSecure;
    const bool callable = attribution.security == Security::Callable;
    inquiry.attribution = callable ? "callable" : secure ? "secure" : "non-secure";
    inquiry.holds(address, attribution.range.last);
    if (!fetch && kPrivatePeripherals.contains(address)) {
        inquire_private(inquiry, mode_of(inquiry.secure, inquiry.privileged));
        return;
    }

    const bool gateway = fetch && callable && !inquiry.secure;
    const bool barred = fetch ? secure != inquiry.secure && !gateway : secure && !inquiry.secure;
    const bool by_sau = attribution.refusal.unit == attribution.sau.unit;
    inquiry.steps.push_back({attribution.sau, barred && by_sau});
    if (attribution.idau_region) {
        inquiry.steps.push_back({idau_.lookup(address).refusal, barred && !by_sau});
    }

    const bool world = fetch ? secure : inquiry.secure;
    Range region;
    const Permission permission =
        state_.bank(world).mpu.permit(address, inquiry.privileged, state_.urgent(world), region);
    const bool write = inquiry.access == Inquiry::Access::Write;
    const bool permitted = fetch ? permission.execute : write ? permission.write : permission.read;
    inquiry.steps.push_back({permission.refusal, !permitted});
    inquiry.holds(address, region.last);
    matrix_.inquire(inquiry, address, id_, secure);
    // Only the fetch itself shows whether an SG is there.
    if (gateway && code_at(matrix_, address) != kSgInstruction) {
        inquiry.steps.push_back({attribution.refusal, true});
    }
}

} // namespace twoworlds::m33
