#include "bus/inquiry.h"
#include "cpu/m33/core.h"
#include "cpu/m33/system_control.h"

namespace twoworlds::m33 {

namespace {

constexpr uint32_t kSystemControl = 0xE000'E000;
constexpr uint32_t kNonSecureAlias = 0xE002'E000;
constexpr uint32_t kTriggerRegister = 0xE000'EF00;
constexpr uint32_t kDwtControl = 0xE000'1000;
constexpr uint32_t kDwtCycleCount = 0xE000'1004;
constexpr uint32_t kDwtLock = 0xE000'1FB0;

const char* unit_at(uint32_t page) {
    switch (page) {
    case 0xE000'0000:
        return "ITM";
    case kDwtControl:
        return "DWT";
    case 0xE000'2000:
        return "FPB";
    case kSystemControl:
    case kNonSecureAlias:
        return "system control space";
    default:
        return "debug and trace";
    }
}

std::optional<uint32_t> access_dwt(CycleCounter& dwt, uint32_t address,
                                   std::optional<uint32_t> written) {
    switch (address) {
    case kDwtControl:
        dwt.ctrl = written.value_or(dwt.ctrl) & 1;
        return dwt.ctrl | bit(24) | bit(26) | bit(27); // of all its features, only the counter
    case kDwtCycleCount:
        return dwt.count = written.value_or(dwt.count);
    case kDwtLock:
        return 0;
    default:
        return std::nullopt;
    }
}

} // namespace

// False for a bus error.
// As Secure code would see it. Reading can change the state, so it reads a copy.
std::optional<uint32_t> Core::private_word(uint32_t address) const {
    const uint32_t page = address & ~0xFFFU;
    if (page != kSystemControl && page != kNonSecureAlias) {
        return std::nullopt;
    }
    State copy = state_;
    return SystemControl(copy, config_, page == kSystemControl).read(address - page).value_or(0);
}

Refusal Core::private_refusal(uint32_t address, Mode mode) const {
    const bool may_trigger = (address & ~3U) == kTriggerRegister &&
                             has_bit(state_.bank(mode.secure).ccr, ccr::USERSETMPEND);
    if (mode.privileged || may_trigger) {
        return {};
    }
    return {unit_at(address & ~0xFFFU), "CONTROL", control(mode.secure),
            "only privileged code may use the core's own registers"};
}

void Core::inquire_private(Inquiry& inquiry, Mode mode) const {
    const uint32_t page = inquiry.address & ~0xFFFU;
    inquiry.target = unit_at(page);
    inquiry.base = page;
    inquiry.holds(inquiry.address, page + 0xFFF);
    const bool ignorable = inquiry.access == Inquiry::Access::Write &&
                           page == (mode.secure ? kNonSecureAlias : kSystemControl);
    if (const Refusal refusal = private_refusal(inquiry.address, mode)) {
        inquiry.steps.push_back({refusal, true});
    } else if (const Refusal ignored = SystemControl::secure_only(inquiry.address - page);
               ignored && ignorable) {
        inquiry.steps.push_back({ignored, true, true});
    }
}

bool Core::access_private(Access access, uint32_t address, uint32_t& value, unsigned size,
                          Mode mode) {
    const bool writing = access == Access::Write;
    const char* verb = writing ? "write" : "read";
    const uint32_t page = address & ~0xFFFU;
    const uint32_t word = address & ~3U;
    if (const Refusal refusal = private_refusal(address, mode)) {
        host_.log.add(event("denied", verb, address, refusal));
        return false;
    }
    const Tick time = pipeline_.next_beat();
    pipeline_.internal_transfer();
    observe(time);
    advance_systicks(time);
    state_.dwt.advance_to(clock_.cycles_at(time));

    const unsigned shift = 8 * (address % 4);
    const uint32_t lanes = byte_mask(size) << shift;
    const uint32_t written = (value << shift) & lanes;
    SystemControl view(state_, config_, mode.secure && page == kSystemControl);
    view.writer = {true, state_.secure, id_, pc(), time};
    std::optional<uint32_t> result = 0;
    if (page == kNonSecureAlias && !mode.secure) {
        // Reads as zero, and ignores writes.
    } else if (page != kSystemControl && page != kNonSecureAlias) {
        result = access_dwt(state_.dwt, word, writing ? std::optional(written) : std::nullopt);
    } else if (!writing) {
        result = view.read(word - page);
    } else if (!view.write(word - page, written, lanes)) {
        result.reset();
    }
    if (!result) {
        host_.log.add_once_per_address(event("unmodelled", verb, address, {unit_at(page)}));
    }
    if (!writing) {
        value = (result.value_or(0) & lanes) >> shift;
        return true;
    }

    if (view.refusal) {
        Event ignored = event("denied", verb, address, view.refusal);
        ignored.silent = true;
        host_.log.add(std::move(ignored));
    }
    if (view.protection_changed) {
        windows_.close_all();
    }
    if (view.pended) {
        pended(*view.pended, time);
    }
    if (view.reset_requested) {
        runner_.in_kernel(time, on_reset_request);
    }
    refresh();
    attention_ = 0;
    return true;
}

} // namespace twoworlds::m33
